"""The contract that every model in `raygcs/nn/models` keeps."""

from dataclasses import replace

import pytest
import torch
import xarray as xr

import raygcs
from raygcs.nn.config import NetworkConfig
from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.models import MODELS, network_class
from raygcs.training.config import NO_TRANSFER
from raygcs.training.fit import fit

CPU = torch.device("cpu")
pytestmark = pytest.mark.parametrize("model", MODELS)


def network(model, shape, **settings):
    torch.manual_seed(0)
    config = NetworkConfig(model=model, width=4, modes=3, features=False, **settings)
    return network_class(model)(config, shape, (11, 1), 2)


def inputs(counts, shape):
    static = torch.randn(sum(counts), *shape[1:-1], 11)
    conditions = torch.randn(len(counts), shape[-1], 12)
    return Inputs(static, torch.randn(shape[-1], 1), Rows(counts, CPU), conditions)


@pytest.mark.parametrize("shape", [(19, 9, 5), (19, 1, 1), (19, 3, 4, 5)])
def test_a_case_has_its_shape_and_does_not_depend_on_its_batch_mates(model, shape):
    built, counts = network(model, shape, dropout=0.3), [3, 1, 19, 4]
    given, noise = inputs(counts, shape), torch.rand(4, *built.noise_shape)
    for layer in built.modules():
        if isinstance(layer, torch.nn.BatchNorm1d):
            layer.momentum = 1.0
    built(given)  # until it has batch statistics, a deep network's output is a constant
    together = built.eval()(given, noise).split(counts)
    for i, static in enumerate(given.static.split(counts)):
        own = Inputs(static, given.time, Rows([counts[i]], CPU), given.conditions[i : i + 1])
        alone = built(own, noise[i : i + 1])
        assert alone.shape == (counts[i], *shape[1:], 2)
        assert (alone - together[i]).norm() < 1e-3 * alone.norm()
    assert together[2].std(dim=0).mean() > 2e-3


@pytest.mark.parametrize("bfloat16", [False, True])
def test_every_parameter_gets_a_gradient(model, bfloat16):
    built = network(model, (17, 18, 5)).eval()  # in training, batch statistics cancel a bias
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        output = built(inputs([17, 2], (17, 18, 5)))
    output.float().square().sum().backward()
    for name, parameter in built.named_parameters():
        assert parameter.grad.isfinite().all() and parameter.grad.any(), name


def test_one_case_of_one_cell_can_be_trained_on(model):
    built = network(model, (1, 1, 1))
    built(inputs([1], (1, 1, 1))).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in built.parameters())


def test_dropout_acts_only_when_given_noise(model):
    built, given = network(model, (4, 6, 3), dropout=0.5).eval(), inputs([4], (4, 6, 3))
    first, second = (built(given, torch.rand(1, *built.noise_shape)) for _ in range(2))
    assert not torch.equal(first, second)
    assert torch.equal(built(given), built(given))


def test_it_overfits_two_cases_and_is_the_same_once_saved_and_loaded(model, tiny_task, tmp_path):
    sizes = {"width": 8, "modes": 4} if "fno" in model else {}
    sizes |= NO_TRANSFER | {"likelihood": False, "lambda_physics": 0}
    task = tiny_task(
        model=model, steps=200, batch_size=2, learning_rate=0.02, dropout=0.01, **sizes
    )
    pair = task.train.subset([1, 3])
    surrogate = fit(replace(task, train=pair, validation=pair), validate_at=[200])
    assert surrogate.card.scores["validation"]["error"] < 0.2

    surrogate.save(tmp_path / "model")
    loaded = raygcs.load(tmp_path / "model")
    xr.testing.assert_identical(loaded.predict(pair[0]), surrogate.predict(pair[0]))
    bands = loaded.uncertainty(pair[0], samples=20)
    assert bands.saturation_std_epistemic.max() > 0
    assert abs(bands.saturation_mean - loaded.predict(pair[0]).saturation).mean() < 0.01
