"""A search space and its finished trials in Optuna's terms."""

import json
from collections.abc import Sequence
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from raygcs.records import Span
from raygcs.training.space import Space
from raygcs.training.trial import Trial

LEAST_FOR_IMPORTANCE = 5  # trials

optuna.logging.set_verbosity(optuna.logging.ERROR)


def distributions(space: Space) -> dict[str, BaseDistribution]:
    """A listed value is held as JSON, since Optuna takes no lists."""
    result: dict[str, BaseDistribution] = {}
    for key, values in space.search.items():
        if not isinstance(values, Span):
            result[key] = CategoricalDistribution([json.dumps(value) for value in values])
        elif isinstance(getattr(space.config, key), int):
            result[key] = IntDistribution(int(values.low), int(values.high), values.log)
        else:
            result[key] = FloatDistribution(values.low, values.high, values.log)
    return result


def as_point(space: Space, choice: dict[str, Any]) -> dict[str, Any]:
    return {k: v if isinstance(space.search[k], Span) else json.dumps(v) for k, v in choice.items()}


def as_choice(point: dict[str, Any]) -> dict[str, Any]:
    return {k: json.loads(v) if isinstance(v, str) else v for k, v in point.items()}


def study_of(
    space: Space, trials: Sequence[Trial], storage: optuna.storages.BaseStorage, rung: int = -1
) -> optuna.Study:
    """Each trial that did not fail, with its error at `rung`; by default its last."""
    study = optuna.create_study(storage=storage, direction="minimize")
    study.add_trials(
        optuna.trial.create_trial(
            params=as_point(space, trial.choice),
            distributions=distributions(space),
            value=trial.reports[rung].metrics[trial.metric],
        )
        for trial in trials
        if not trial.failure
    )
    return study


def importance(space: Space, trials: Sequence[Trial]) -> dict[str, float]:
    """Each key's share in the error at the first rung, the one budget that all trials had."""
    study = study_of(space, trials, optuna.storages.InMemoryStorage(), rung=0)
    if len(study.trials) < LEAST_FOR_IMPORTANCE:
        return {}
    return {k: float(v) for k, v in optuna.importance.get_param_importances(study).items()}
