"""Update a site's realisations so that they agree with what was observed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from raygcs.site.observations import Observations
from raygcs.site.realisations import Ensemble
from raygcs.site.smoother import smoothed

SHARED = 0.5  # of the surrogate's error variance, among all readings of one gauge
# The mean squared miss, in deviations, above which the model does not explain the observations.
WORST_MISFIT = 4.0


def matched(
    ensemble: Ensemble,
    predicted: np.ndarray,
    predict: Callable[[Ensemble], np.ndarray],
    observations: Observations,
    surrogate_deviations: np.ndarray,
) -> Ensemble:
    """Both the quantities' scores and the rock's patterns move."""
    patterns = np.stack([ensemble.pattern(number) for number in range(len(ensemble))])
    shape, varied = patterns.shape, ensemble.scores.shape[1]

    def of(states: np.ndarray) -> Ensemble:
        return replace(
            ensemble, scores=states[:, :varied], patterns=states[:, varied:].reshape(shape)
        )

    gauges: dict[object, int] = {}
    keys = ((probe.well, probe.reading, probe.depth) for probe in observations.probes)
    gauge = np.array([gauges.setdefault(key, len(gauges)) for key in keys])
    covariance = (
        SHARED * np.outer(surrogate_deviations, surrogate_deviations) * (gauge[:, None] == gauge)
    )
    np.fill_diagonal(covariance, observations.deviations**2 + surrogate_deviations**2)
    states = np.hstack([ensemble.scores, patterns.reshape(len(patterns), -1)], dtype=np.float32)
    rng = np.random.default_rng([ensemble.seed, 2**32])
    return of(
        smoothed(states, predicted, lambda s: predict(of(s)), observations.values, covariance, rng)
    )


def misfits(
    before: np.ndarray,
    after: np.ndarray,
    observations: Observations,
    surrogate_deviations: np.ndarray,
) -> dict[str, Any]:
    """From the readings (realisation, observation) on either side of the match."""
    deviations = np.hypot(observations.deviations, surrogate_deviations)
    first, last = (
        float(np.median(np.square((each - observations.values) / deviations).mean(axis=1)))
        for each in (before, after)
    )
    return {
        "file": observations.path.name,
        "observations": len(observations.values),
        "misfit_before": first,
        "misfit_after": last,
        "matched": last <= WORST_MISFIT,
    }
