"""What holds for any weights at all, when a network corrects the forecast."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import xarray as xr

import raygcs
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.evaluation.further import full_score
from raygcs.schema.retiming import at_days, retimed
from raygcs.simulation.flow import run_flow
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import Config
from raygcs.training.task import Task

SPLITS = ["train", "train", "validation"]


def scrambled(data, **settings):
    """A PlumeNet whose corrections are large and random."""
    torch.manual_seed(0)
    surrogate = Surrogate(Task.prepare(Config(model="plumenet", **settings), data).card())
    torch.nn.init.normal_(surrogate.network.out.weight, std=0.5)
    return surrogate


def stored(folder, cases):
    write_dataset(folder, cases, SPLITS, {})
    return raygcs.open_dataset(folder)


def edited(data, folder, edit):
    return stored(folder, [replace(c, values=edit(dict(c.values))) for c in data.subset(slice(3))])


@pytest.fixture(scope="module", params=["radial", "section", "box"])
def data(request, tmp_path_factory):
    pytest.importorskip("opm")
    kind = request.param
    shape = {"radial": (6, 20), "section": (5, 12), "box": (5, 5, 6)}[kind]
    prior = read_prior(kind, "site" if kind == "radial" else None)
    plan = Plan(kind=kind, cases=3, shape=shape, seed=3, prior=prior)
    return stored(tmp_path_factory.mktemp(kind), [plan.run((i, None))[0] for i in range(3)])


def test_outputs_are_bounded_and_the_co2_adds_up(data):
    surrogate, free = scrambled(data), scrambled(data, conserve_mass=False)
    for case in data:
        fields = surrogate.predict(case)
        assert set(fields) == set(data.variables) - set(data.inputs)
        assert 0 <= fields.saturation.min() < fields.saturation.max() <= 1 - case["swi"] + 1e-6
        assert 0 <= fields.achieved_rate.min() <= fields.achieved_rate.max() <= case["rate"] * 1.001
        assert (fields.well_pressure[0] <= case["pressure_limit"] + 1e-3).all()
        derived = raygcs.derive(case, fields)
        assert abs(derived.mass_error).max() < 0.005 and derived.residual_mass[-1] > 0
    assert full_score(free, data)["mass_error"] > 0.02


def test_nothing_happens_before_injection_starts(data):
    case = data[0]
    still = {k: 0 * v for k, v in case.values.items() if k == "regional_gradient"}
    late = {"rate": np.float32(0)}
    if "well_share" in case:
        late = {"well_share": case["well_share"] * (np.arange(len(case.grid.time)) > 3)[:, None]}
    fields = scrambled(data).predict(replace(case, values={**case.values, **still, **late}))
    early = fields.isel(time=slice(4))
    assert early.saturation.max() == early.dissolved.max() == early.achieved_rate.max() == 0
    assert abs(early.pressure_buildup).max() < 1e-3
    assert "rate" in late or fields.saturation[5].max() > 0.01


def test_an_answer_does_not_depend_on_the_other_times_asked_for(data):
    surrogate, case, report = scrambled(data), data[1], data.grid.time[2]
    few, many = (surrogate.predict(case, days) for days in ([5000], [3, 20, report, 5000, 2e4]))
    for name in ("saturation", "pressure_buildup"):
        np.testing.assert_allclose(few[name][0], many[name][3], atol=1e-3, rtol=1e-3)
        np.testing.assert_allclose(many[name][2], surrogate.predict(case)[name][2], 1e-3, 1e-3)
    assert abs(raygcs.derive(case, many).mass_error[1:]).max() < 0.005


def test_derived_masses_do_not_depend_on_the_times_asked_for(data):
    surrogate, case = scrambled(data), data[0]
    everything = surrogate.predict(case)
    last = raygcs.derive(case, surrogate.predict(case, case.grid.time[-1:])).isel(time=0)
    for name, values in raygcs.derive(case, everything).isel(time=-1).items():
        np.testing.assert_allclose(last[name], values, rtol=1e-3, atol=1e-4)
    with pytest.raises(InputError, match="Derive first"):
        raygcs.derive(case, everything.isel(time=[3, 10]))


def test_days_rounded_by_a_file_give_the_same_answer(small):
    rounded = small.grid.model_copy(update={"time": tuple(np.float32(small.grid.time).tolist())})
    surrogate = scrambled(small)
    ours = surrogate.predict(replace(small[0], grid=rounded)).saturation.values
    np.testing.assert_array_equal(ours, surrogate.predict(small[0]).saturation)


def test_between_reports_and_after_shut_in_it_follows_flow(data):
    case, days = data[2], [1500.0, 4000, 7000, 13000, 24000]
    true = run_flow(retimed(case, at_days(case.grid, days)))
    surrogate = Surrogate(Task.prepare(Config(model="plumenet"), data).card())
    ours = surrogate.predict(case, days).saturation.fillna(0)
    assert np.linalg.norm(ours - true["saturation"]) < 0.2 * np.linalg.norm(true["saturation"])


def test_times_that_cannot_be_answered_are_refused(small, trained):
    bad = {"increasing": [9, 3], "above 0": [0], "last report": [2e4], "480": range(1, 999)}
    for cause, times in bad.items():
        with pytest.raises(InputError, match=cause):
            scrambled(small).predict(small[0], times)
    with pytest.raises(InputError, match="need a plumenet"):
        trained.predict(small[0], [100])


def test_the_command_writes_other_times_and_their_derived_outputs(small, tmp_path, command):
    scrambled(small).save(model := tmp_path / "model")
    out = tmp_path / "fields.nc"
    command("predict", model, small.folder, "--times", 100, 2000, "--derived", "--out", out)
    fields = xr.load_dataset(out)
    assert fields.time.values.tolist() == [100, 2000] and abs(fields.mass_error).max() < 0.005


def test_without_dissolved_co2_the_balance_is_an_estimate_and_not_forced(small, tmp_path):
    data = edited(small, tmp_path, lambda v: {k: v[k] for k in v if k != "dissolved"})
    surrogate = scrambled(data)
    scores = full_score(surrogate, data)
    assert not surrogate.card.conserves_mass and "mass_error" not in scores
    assert scores["mass_error_estimate"] > 0.02 and "dissolved" not in surrogate.predict(data[0])


def test_a_balance_that_the_training_cases_do_not_keep_is_not_forced(small, tmp_path):
    data = edited(small, tmp_path, lambda v: v | {"saturation": 0.9 * v["saturation"]})
    assert scrambled(small).card.conserves_mass and not scrambled(data).card.conserves_mass


def test_rock_that_dries_out_in_training_may_do_so_in_predictions(small, tmp_path):
    def dried(values):
        return values | {"saturation": np.where(values["perforation"], 1, values["saturation"])}

    surrogate = scrambled(data := edited(small, tmp_path, dried))
    torch.nn.init.constant_(surrogate.network.out.bias, 5)
    assert surrogate.predict(data[0]).saturation.max() > 0.99


def test_cases_that_the_forecast_misses_are_learnt_from_the_published_inputs(small, tmp_path):
    data = edited(small, tmp_path, lambda v: v | {"saturation": v["saturation"][..., ::-1]})
    assert scrambled(data, targets=["pressure_buildup"]).describe()["uses_features"]
    with pytest.warns(match="learn without features"):
        surrogate = scrambled(data)
    assert not surrogate.describe()["uses_features"]
    assert surrogate.predict(data[0]).saturation[..., -1].max() > 0
