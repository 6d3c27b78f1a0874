from math import log

import pytest

from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import Plan, Terms
from raygcs.comparison.ranking import best_rates, verdict
from raygcs.errors import RunError


def planned(**changes):
    terms = Terms(preset=None, settings={"minutes": 8}, learning_rates=(1e-3, 1e-2))
    sweep = {
        "sweep": (),
        "sweep_seeds": 1,
        "lambdas": (0.01, 0.1, 1),
        "gradients": ("radial", "full"),
    }
    basics = {"terms": terms, "models": ("fno", "ufno"), "targets": ("saturation",), "seeds": 3}
    return Plan(**basics | sweep | changes)


def ended(contender, validation, test=None):
    scores = {"validation": {"error": validation}, "test": {"error": test or validation}}
    found = {"failure": "diverged"} if validation is None else {"scores": scores}
    return Outcome(contender=contender, reports=(), started=0, ended=1, **found)


def judged(fno, ufno):
    """From each seed's error, or its errors on validation and on test."""
    plan, errors = planned(seeds=len(fno)), {"fno": fno, "ufno": ufno}
    runs = [(each, errors[each.model][each.seed]) for each in plan.contenders({})]
    outcomes = [ended(each, *(e if isinstance(e, tuple) else (e,))) for each, e in runs]
    return verdict(plan, "saturation", outcomes)


def test_a_plan_crosses_models_fields_losses_and_seeds_and_repeats_no_run():
    plan = planned(targets=("saturation", "pressure_buildup"), sweep=("ufno",))
    runs = plan.contenders({("ufno", "saturation"): 0.5})
    assert len({run.name for run in runs}) == len(runs) == 2 * 2 * 3 + 2 * 5
    swept = [run for run in runs if (run.model, run.target, run.seed) == ("ufno", "saturation", 0)]
    assert {run.loss for run in swept} == {(w, z) for w in (0.01, 0.1, 1) for z in (0, w)}
    assert {run.learning_rate for run in swept} == {0.5}
    config = plan.terms.config_of(runs[-3], training_cases=10)
    assert (config.minutes, config.targets) == (8, ("pressure_buildup",))
    assert (config.lambda_r_pressure, config.lambda_z_pressure) == (0.1, 0.1)
    assert plan.terms.config_of(plan.pilots()[0], training_cases=10).minutes == 2


@pytest.mark.parametrize(
    ("fno", "ufno", "model", "exceeds", "said"),
    [
        (
            [0.3, 0.31, 0.32],
            [0.2, 0.21, 0.23],
            "ufno",
            True,
            "0.097, exceeds the spread between seeds, 0.030.",
        ),
        ([0.2, 0.21, 0.22], [0.2, 0.21, 0.25], "fno", False, "is within the spread"),
        ([0.2], [0.3], "fno", None, "One seed cannot show"),
        ([(0.1, 0.4)] * 2, [(0.2, 0.3)] * 2, "fno", False, "against the choice made on validation"),
        ([0.1, 0.1, None], [0.2, 0.2, 0.2], "ufno", False, "FNO has 0.100"),
        ([None, None], [0.2, 0.2], "ufno", None, "No other model"),
    ],
)
def test_the_verdict_chooses_on_validation_and_weighs_the_seeds(fno, ufno, model, exceeds, said):
    found = judged(fno, ufno)
    assert (found.best.model, found.exceeds_spread) == (model, exceeds)
    assert said in found.statement()


def test_no_result_at_all_is_an_error():
    with pytest.raises(RunError, match="Every model failed on saturation"):
        judged([None], [None])


def test_each_model_gets_the_rate_that_validated_best_or_else_the_least():
    pilots = [ended(*pair) for pair in zip(planned().pilots(), (0.3, 0.2, None, None), strict=True)]
    assert best_rates(pilots) == {("fno", "saturation"): 1e-2, ("ufno", "saturation"): 1e-3}


def test_pilots_go_on_past_an_end_that_wins_until_the_best_rate_is_bracketed():
    plan, ideal = planned(), {"fno": 2.5e-4, "ufno": 0.04}
    tried = plan.pilots()
    for _ in range(5):
        pilots = [ended(run, abs(log(run.learning_rate / ideal[run.model])) + 1) for run in tried]
        tried += plan.pilots_beyond(tried, rates := best_rates(pilots))
    assert rates == {(model, "saturation"): rate for model, rate in ideal.items()}
    assert sorted(run.learning_rate for run in tried[4:]) == [6.25e-5, 2.5e-4, 0.04, 0.16]
