import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import xarray as xr

import raygcs
from raygcs.errors import InputError
from raygcs.schema.variables import REQUIRED
from raygcs.simulation.plan import Plan
from raygcs.surrogate.sampling import dropout_noise
from raygcs.training.fit import fit


@pytest.mark.parametrize("transform", ["asinh", "log"])
def test_scalers_follow_table_2_on_the_training_cases_alone(tiny_task, transform):
    task = tiny_task(pressure_transform=transform)

    def values(name):
        cells = [c[name][..., c["active"]] if c[name].ndim else c[name] for c in task.train]
        return torch.from_numpy(np.concatenate([np.ravel(part) for part in cells]))

    for name in ("perm_h", "perm_v", "porosity", "pressure_buildup"):
        scaled = task.scalers[name].encode(values(name))
        assert (scaled.mean().item(), scaled.std().item()) == pytest.approx((0, 1), abs=1e-3)
    for name in ("rate", "temperature", "swi", "saturation"):
        scaled = task.scalers[name].encode(values(name))
        assert (scaled.min().item(), scaled.max().item()) == pytest.approx((0, 1), abs=1e-5)
    assert task.scalers["perm_h"].shift == pytest.approx(values("perm_h").log().mean().item(), 1e-5)
    scaler, buildup = task.scalers["pressure_buildup"], torch.tensor([0.01, 3.0, 250.0])
    torch.testing.assert_close(scaler.decode(scaler.encode(buildup)), buildup, rtol=1e-4, atol=1e-5)


def test_a_prediction_is_labelled_bounded_and_nan_outside(trained, small):
    case = small[1]
    fields = trained.predict(case)
    assert fields.saturation.dims == ("time", "z", "r") and fields.pressure_buildup.units == "bar"
    assert (fields.saturation.notnull().values == case["active"]).all()
    assert 0 <= fields.saturation.min() < fields.saturation.max() <= 1


def test_a_prediction_depends_on_neither_batch_mates_nor_the_truth(trained, small):
    for case, fields in trained.predict_many(small):
        alone = trained.predict(
            replace(case, values={name: case[name] for name in REQUIRED["radial"]})
        )
        expected = np.where(case["active"], fields["pressure_buildup"], np.nan)
        np.testing.assert_allclose(alone.pressure_buildup, expected, rtol=1e-4, atol=1e-4)


def test_a_saved_surrogate_is_two_plain_files_and_predicts_the_same(trained, trained_folder, small):
    assert {path.name for path in trained_folder.iterdir()} == {
        "surrogate.json",
        "weights.safetensors",
    }
    xr.testing.assert_identical(
        raygcs.load(trained_folder).predict(small[0]), trained.predict(small[0])
    )


def test_truncated_weights_are_named(trained_folder, tmp_path):
    weights = shutil.copytree(trained_folder, tmp_path / "copy") / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-10])
    with pytest.raises(InputError, match="weights.safetensors is damaged"):
        raygcs.load(weights.parent)


def test_another_grid_is_refused(trained, small):
    with pytest.raises(InputError, match="8×32 cells.*16×32 cells"):
        trained.predict(Plan.default("radial", (8, 32), 0).draw(0)[0])
    later = small.grid.model_copy(update={"time": tuple(2 * t for t in small.grid.time)})
    with pytest.raises(InputError, match="other edges or times"):
        trained.predict(replace(small[0], grid=later))


def test_bfloat16_stays_close_to_float32(trained, small):
    config = trained.config.model_copy(update={"precision": "bfloat16"})
    halved = raygcs.Surrogate(trained.card.model_copy(update={"config": config}))
    halved.network.load_state_dict(trained.network.state_dict())
    gap = abs(halved.predict(small[0]).saturation - trained.predict(small[0]).saturation).max()
    assert gap < 0.02 and (gap > 0 or trained.device.type == "cuda")


@pytest.mark.parametrize("settings", [{}, {"model": "plumenet", "features": True}])
def test_streamed_bands_are_the_statistics_of_plain_forward_passes(tiny_task, small, settings):
    trained, case = fit(tiny_task(steps=30, dropout=0.2, **settings)), small[1]
    bands = trained.uncertainty(case, samples=60, level=0.9, seed=4).isel(z=slice(case.rows))
    with torch.no_grad():
        batch = trained.batch([case])
        noises = (dropout_noise(trained, [(4, case.realisation, i)]) for i in range(60))
        samples = [trained.physical(trained.network(batch.inputs, n), batch) for n in noises]
    buildup = (
        torch.stack([each["pressure_buildup"] for each in samples]).movedim(-1, 1).cpu().numpy()
    )
    mean, spread = buildup.mean(axis=0), buildup.std(axis=0, ddof=1)
    assert spread.max() > 0.002
    np.testing.assert_allclose(bands.pressure_buildup_mean, mean, atol=1e-3)
    np.testing.assert_allclose(bands.pressure_buildup_upper, mean + 1.64485 * spread, atol=1e-3)
    assert bands.saturation_lower.min() == 0


@pytest.mark.parametrize("request_", [{"samples": 1}, {"samples": 10**7}, {"level": 95}])
def test_an_impossible_sampling_request_is_refused(trained, small, request_):
    with pytest.raises(InputError, match=next(iter(request_))):
        trained.uncertainty(small[0], **request_)


def test_a_surrogate_without_dropout_cannot_be_sampled(tiny_task, small):
    with pytest.raises(InputError, match="dropout"):
        raygcs.Surrogate(tiny_task(dropout=0).card()).uncertainty(small[0])
