import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
import xarray as xr

import raygcs
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.evaluation.coverage import Coverage
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.spreads import spreads_of
from raygcs.surrogate.variance import bias_and_deviation
from raygcs.training.calibration import calibrate, calibration_cases
from raygcs.training.fit import fit
from raygcs.training.fit_variance import Examples, fit_variance


def test_intervals_hold_the_truth_on_new_cases_and_beat_plain_dropout(calibrated, held_out):
    def scores(calibration):
        coverage = Coverage(0.8)
        for spreads in spreads_of(
            calibrated, held_out.split("test"), 16, 1, calibration=calibration
        ):
            coverage.add(spreads)
        return coverage.scores()

    ours, plain = scores(None), scores(Calibration())
    for name in (
        "saturation_plume",
        "pressure_buildup_plume",
        "pressure_buildup",
        "peak_buildup",
        "trapped_mass",
    ):
        assert plain[name]["picp"] < 0.5 and 0.72 < ours[name]["picp"] < 0.92
        assert ours[name]["crps"] < 0.9 * plain[name]["crps"]
    assert ours["plume_extent"]["picp"] > 0.72


def test_bounds_are_ordered_physical_and_wider_at_a_higher_level(calibrated, held_out):
    case = held_out[-1]
    narrow, wide = (calibrated.uncertainty(case, 16, level).fillna(0) for level in (0.5, 0.95))
    for name in ("saturation", "pressure_buildup", "plume_extent", "peak_buildup", "trapped_mass"):
        rising = [
            wide[f"{name}_lower"],
            *(narrow[f"{name}_{k}"] for k in ("lower", "mean", "upper")),
        ]
        assert (np.diff([*rising, wide[f"{name}_upper"]], axis=0) >= 0).all()
        assert (
            wide[f"{name}_std_aleatoric"].max()
            > 0
            == wide[f"{name}_std_aleatoric"].min().clip(max=0)
        )
    assert wide.saturation_lower.min() == 0 and wide.saturation_upper.max() <= 1 - case["swi"]
    assert (wide.trapped_mass_upper <= 1.011 * case["rate"] * wide.time / 365.25).all()


def test_too_few_cases_or_samples_are_said(calibrated, held_out):
    with pytest.warns(
        UserWarning, match="0.99 needs 100 calibration cases, and the surrogate had 40"
    ):
        assert not calibrated.uncertainty(held_out[0], 16, 0.99).calibrated
    assert "16 samples or more" in calibrated.uncertainty(held_out[0], 4).caveats.item()


def test_calibration_is_stored_with_the_surrogate(calibrated, held_out, tmp_path):
    calibrated.save(tmp_path / "model")
    loaded = raygcs.load(tmp_path / "model")
    xr.testing.assert_identical(
        *(each.uncertainty(held_out[0], 16) for each in (loaded, calibrated))
    )
    shutil.copytree(tmp_path / "model", tmp_path / "cut")
    path = tmp_path / "cut" / "calibration.safetensors"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="calibration.safetensors is damaged"):
        raygcs.load(tmp_path / "cut")


@pytest.mark.parametrize("unseen", [False, True])
def test_the_multipliers_cases_shape_nothing_else_and_test_cases_nothing(
    calibrated, held_out, unseen
):
    seen, spared = calibration_cases(calibrated, held_out, unseen)
    assert not set(seen.indices) & set(spared.indices)
    assert set(seen.splits) == {"train", "validation"}
    assert set(spared.splits) == {"calibration", *["train"] * unseen}


def test_training_cases_never_calibrate(calibrated, held_out, tmp_path):
    calibrated.save(tmp_path / "model")
    write_dataset(tmp_path / "resplit", held_out, held_out.splits[::-1], {})
    write_dataset(tmp_path / "fewer", held_out.subset(slice(70)), held_out.splits[:70], {})
    for name, unseen in (("resplit", False), ("fewer", True)):
        with pytest.raises(InputError, match="was trained on cases that"):
            raygcs.calibrate(
                tmp_path / "model", data=tmp_path / name, unseen=unseen, out=tmp_path / "new"
            )


@pytest.mark.parametrize("target", ["saturation", "pressure_buildup"])
def test_a_surrogate_of_one_field_is_calibrated(tiny_task, small, target):
    surrogate = fit(tiny_task(steps=10, dropout=0.2, targets=[target]))
    seen, _ = calibration_cases(surrogate, small)
    surrogate.calibration = calibrate(surrogate, seen, replace(seen, indices=np.arange(10, 16)))
    coverage = Coverage(0.7)
    for spreads in spreads_of(surrogate, small.subset(slice(10, 16)), 16, 0):
        coverage.add(spreads)
    assert 0.7 * 7 / 6 <= coverage.scores()[f"{target}_plume"]["picp"] < 0.97


def test_the_variance_network_finds_a_known_bias_and_deviation():
    rng = np.random.default_rng(0)

    def case():
        x = rng.uniform(-1, 1, (200, 2)).astype(np.float32)
        errors = x[:, :1] + np.exp(x[:, 1:]) * rng.standard_normal((200, 1), np.float32)
        return Examples(x, errors, np.full_like(errors, 100), {})

    layers, at = (
        fit_variance(case() for _ in range(80)).layers,
        torch.tensor([[-0.5, -0.7], [0.5, 0.7]]),
    )
    bias, deviation = bias_and_deviation(layers, at)
    np.testing.assert_allclose(bias[:, 0], at[:, 0], atol=0.15)
    np.testing.assert_allclose(deviation[:, 0], at[:, 1].exp(), rtol=0.12)
