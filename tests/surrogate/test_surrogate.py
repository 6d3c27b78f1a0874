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
    assert 0 < gap < 0.02


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_gives_the_answer_of_a_cpu(trained, calibrated, small):
    for on_gpu in (trained, calibrated):
        on_cpu = raygcs.Surrogate.trained(on_gpu.card, on_gpu.weights(), torch.device("cpu"))
        expected = on_cpu.predict(small[0])
        for name, field in on_gpu.predict(small[0]).items():
            assert abs(field - expected[name]).max() <= 1e-4 * abs(field).max(), name
