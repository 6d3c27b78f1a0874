import pytest
import torch

from benchmarks import yardstick
from raygcs.nn.config import NetworkConfig
from raygcs.nn.fno import FNO
from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.spectral import SpectralConv

CPU = torch.device("cpu")
MODELS = ["fno", "ufno"]


def network(model, shape, **settings):
    torch.manual_seed(0)
    config = NetworkConfig(**{"model": model, "width": 6, "modes": 3, "head_width": 128} | settings)
    return FNO(config, shape, (11, 1), 1)


def inputs(counts, shape):
    return Inputs(
        torch.randn(sum(counts), *shape[1:-1], 11), torch.randn(shape[-1], 1), Rows(counts, CPU)
    )


def spectral_weight(corners):
    """The four corners of an FFT as one block of frequencies from −m to m."""
    low_low, low_high, high_low, high_high = corners
    block = torch.cat([torch.cat([high_high, high_low], 3), torch.cat([low_high, low_low], 3)], 2)
    return torch.view_as_real(block).permute(2, 3, 4, 0, 5, 1)


def in_our_layout(plain, value):
    """`value(parameter)` for each parameter of a plain network, under our names and layouts."""

    def pair(name, layer):
        return {f"{name}.weight": value(layer.weight), f"{name}.bias": value(layer.bias)}

    def unstrided(conv):
        return value(conv.weight).flip(2).permute(2, 0, 3, 4, 1).flatten(0, 1)

    ours = pair("lift", plain.lift) | pair("hidden", plain.head[0]) | pair("out", plain.head[2])
    for i, (spectral, local) in enumerate(zip(plain.spectral, plain.local, strict=True)):
        ours[f"spectral.{i}.weight"] = spectral_weight([value(c) for c in spectral.corners])
        ours |= pair(f"local.{i}", local) | {f"local.{i}.weight": value(local.weight).flatten(1)}
    for i, branch in enumerate(plain.branches):
        at = f"branches.{i}"
        for j, ((conv, norm, _), _) in enumerate([branch.down1, *branch.down2, *branch.down3]):
            halving = value(conv.weight).permute(0, 3, 4, 2, 1).flatten(3)
            ours[f"{at}.encoder.{j}.weight"] = halving if conv.stride[0] == 2 else unstrided(conv)
            ours |= pair(f"{at}.norms.{j}", norm)
        for j, (conv, _) in enumerate([branch.up2, branch.up1, branch.up0]):
            ours |= pair(f"{at}.decoder.{j}", conv)
            ours[f"{at}.decoder.{j}.weight"] = value(conv.weight).permute(0, 3, 4, 2, 1).flatten(3)
        ours |= pair(f"{at}.out", branch.out) | {f"{at}.out.weight": unstrided(branch.out)}
    return ours


def relative_error(ours, theirs):
    return ((ours - theirs).norm() / theirs.norm()).item()


@pytest.mark.parametrize(
    ("model", "shape"), [("fno", (8, 16, 8)), ("fno", (5, 7, 3)), ("ufno", (8, 16, 8))]
)
@pytest.mark.parametrize("training", [True, False])
def test_exact_networks_match_the_plain_ones_in_outputs_and_gradients(model, shape, training):
    ours = network(model, shape, exact=True).train(training)
    plain = yardstick.build(model, width=6, modes=(3, 3, 3)).train(training)
    for corner in plain.spectral.parameters():
        corner.data = torch.randn_like(corner) / 6  # as large as the other terms
    for local in plain.local:
        torch.nn.init.kaiming_normal_(local.weight)  # or the output is a constant
    loaded = ours.load_state_dict(in_our_layout(plain, lambda p: p.data), strict=False)
    assert all("norms" in key for key in loaded.missing_keys)

    given = inputs([shape[0]] * 2, shape)
    static = given.static.view(2, *shape[:2], 1, 11).expand(2, *shape, 11)
    expected = plain(torch.cat([static, given.time.expand(2, *shape, 1)], -1))
    output = ours(given).view(expected.shape)
    assert relative_error(output - output.mean(), expected - expected.mean()) < 1e-4

    direction = torch.randn_like(expected)
    output.backward(direction)
    expected.backward(direction)
    gradients = in_our_layout(plain, lambda p: p.grad)
    for name, parameter in ours.named_parameters():
        assert relative_error(parameter.grad, gradients[name]) < 1e-4, name


def test_skipped_cells_count_as_zeros_in_the_fourier_transform():
    torch.manual_seed(0)
    plain, ours = yardstick.SpectralConv(4, (3, 4, 2)), SpectralConv(4, (3, 4, 2), (14, 15, 13))
    ours.weight.data = spectral_weight([c.data for c in plain.corners]).contiguous()
    x = torch.randn(2 + 6, 7, 5, 4)
    output = ours(x, Rows([2, 6], CPU))
    for part, result in zip(x.split([2, 6]), output.split([2, 6]), strict=True):
        box = torch.zeros(1, 4, 14, 15, 13)
        box[0, :, : len(part), :7, :5] = part.movedim(-1, 0)
        assert relative_error(result, plain(box)[0, :, : len(part), :7, :5].movedim(0, -1)) < 1e-5


@pytest.mark.parametrize("model", MODELS)
def test_published_sizes_have_the_published_parameter_count(model):
    with torch.device("meta"):
        built = network(model, (96, 200, 24), width=36, modes=10)
    assert built.parameter_count == yardstick.PARAMETERS[model]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("shape", [(7, 9, 5), (7, 1, 1), (7, 3, 4, 5)])
def test_a_case_does_not_depend_on_its_batch_mates_on_any_grid(model, shape):
    built, counts = network(model, shape, dropout=0.3).eval(), [3, 1, 7, 4]
    given, noise = inputs(counts, shape), torch.rand(4, *built.noise_shape)
    together = built(given, noise).split(counts)
    for i, static in enumerate(given.static.split(counts)):
        alone = built(Inputs(static, given.time, Rows([counts[i]], CPU)), noise[i : i + 1])
        assert alone.shape == (counts[i], *shape[1:], 1)
        torch.testing.assert_close(alone, together[i], atol=1e-6, rtol=1e-5)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("bfloat16", [False, True])
def test_every_parameter_gets_a_gradient(model, bfloat16):
    built = network(model, (9, 10, 5))
    with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
        output = built(inputs([9, 2], (9, 10, 5)))
    output.float().square().sum().backward()
    assert all(p.grad.isfinite().all() and p.grad.any() for p in built.parameters())


@pytest.mark.parametrize("model", MODELS)
def test_dropout_acts_only_when_given_noise(model):
    built, given = network(model, (4, 6, 3), dropout=0.5).eval(), inputs([4], (4, 6, 3))
    first, second = (built(given, torch.rand(1, *built.noise_shape)) for _ in range(2))
    assert not torch.equal(first, second)
    assert torch.equal(built(given), built(given))
