from dataclasses import replace

import numpy as np
import pytest

import raygcs
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior
from raygcs.surrogate.ranges import outside, ranges_of


def changed(case, **values):
    return raygcs.make_case(case.grid, {**case.values, **values})


def test_an_input_outside_training_is_named_and_is_never_calibrated(calibrated, held_out):
    case, rates = held_out[0], [float(each["rate"]) for each in held_out.split("train")]
    assert calibrated.uncertainty(case, 16).calibrated
    named = f"rate is 9, and training saw {min(rates):.3g} to {max(rates):.3g} Mt/yr"
    with pytest.warns(UserWarning, match=f"not calibrated: {named}"):
        bands = calibrated.uncertainty(changed(case, rate=9), 16)
    assert not bands.calibrated and bands.intervals == "uncalibrated" and bands.caveats == named
    with pytest.warns(UserWarning, match=named):
        calibrated.predict(changed(case, rate=9))


def test_a_small_aquifer_and_a_rate_far_under_a_wide_range_are_noticed():
    ranges = raygcs.load("radial").card.ranges
    plan = Plan(kind="radial", cases=1, shape=(24, 48), seed=5, prior=read_prior("radial", "site"))
    (case,) = plan.draw(0)
    assert not outside(ranges, changed(case))
    assert outside(ranges, changed(case, rate=0.05))[0].startswith("rate is 0.05")
    near = case["active"] & (case.grid.centres[1] < 300)
    assert "extent along r is" in "".join(outside(ranges, changed(case, active=near)))


def test_new_rock_made_of_old_values_is_noticed(calibrated, held_out):
    case, (low, high) = held_out[0], calibrated.card.ranges["perm_h"]
    chequered = np.where(np.indices(case.grid.shape).sum(axis=0) % 2, low, high)
    (named,) = outside(calibrated.card.ranges, changed(case, perm_h=chequered))
    assert named.startswith("spread of ln perm_h is")


def test_few_cases_of_the_training_prior_are_outside_and_all_unfamiliar_ones_are():
    plan = Plan.default("section", (6, 12), 0)
    ranges = ranges_of(plan.draw(i)[0] for i in range(300))
    assert sum(bool(outside(ranges, plan.draw(i)[0])) for i in range(300, 400)) < 10
    for name, cause in (
        ("depleted_gas", "initial_sat"),
        ("fractured_carbonate", ""),
        ("tilted", "relief"),
    ):
        other = plan.model_copy(update={"prior": plan.prior.changed_by("section", name)})
        cases = [other.draw(i)[0] for i in range(10)]
        assert all(outside(ranges, case) for case in cases)
        # A user's own cases say nothing of a prior.
        assert not cause or cause in "".join(outside(ranges, replace(cases[0], parameters={})))
