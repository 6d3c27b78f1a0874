import runpy
from pathlib import Path

import numpy as np
import pytest

import raygcs
from raygcs.evaluation.further import full_score
from raygcs.simulation.flow import run_flow
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior
from raygcs.surrogate import BUNDLED


def test_it_is_small_calibrated_and_corrects_the_forecast_on_new_flow_runs():
    pytest.importorskip("opm")
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 5e6
    prior = read_prior("radial", "site")
    plan = Plan(kind="radial", cases=6, shape=(24, 48), seed=11, prior=prior)
    cases, model = [plan.run((i, None))[0] for i in range(6)], raygcs.load("radial")
    ours = full_score(model, cases)
    held = []
    for case in cases:
        bands, true = model.uncertainty(case, samples=16), case["saturation"]
        within = (bands["saturation_lower"] <= true) & (true <= bands["saturation_upper"])
        held.append(within.values[true > 0.01].mean())
    assert bands["calibrated"] and 0.9 < np.mean(held) < 0.995
    for parameter in model.network.out.parameters():
        parameter.detach().zero_()
    assert ours["error"] < min(0.05, 0.8 * full_score(model, cases)["error"])
    assert ours["mass_error"] < 0.005


def test_the_example_agrees_with_flow():
    pytest.importorskip("opm")
    found = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "bundled_radial.py"))
    true = raygcs.derive(run_flow(found["case"])).sel(time=found["answers"].time, method="nearest")
    for name, values in found["answers"].items():
        np.testing.assert_allclose(values, true[name], rtol=0.1)


def test_a_dataset_of_that_name_hides_it_from_info_but_not_from_load(small, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert raygcs.info("radial")["ranges"]["salinity"].endswith(" to 0.22")
    Path("radial").symlink_to(small.folder)
    assert raygcs.info("radial")["cases"] == len(small)
    assert raygcs.load("radial").grid.shape == (24, 48)
