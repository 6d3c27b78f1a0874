"""How well intervals hold the truth, value by value."""

from collections.abc import Callable

import numpy as np

Interval = Callable[[float], tuple[np.ndarray, np.ndarray]]  # the bounds for a level

# Their bounds are the quantiles at the middles of twenty equal bands of probability.
CURVE_LEVELS = tuple((np.arange(10) + 0.5) / 10)


def holds(bounds: tuple[np.ndarray, np.ndarray], truth: np.ndarray) -> np.ndarray:
    return np.asarray((bounds[0] <= truth) & (truth <= bounds[1]))


def crps(interval: Interval, truth: np.ndarray) -> np.ndarray:
    """The continuous ranked probability score, as twice the mean pinball loss of the quantiles."""
    total = np.zeros(truth.shape)
    for level in CURVE_LEVELS:
        lower, upper = interval(level)
        missed = (lower - truth).clip(min=0) + (truth - upper).clip(min=0)
        total += (1 - level) / 2 * (upper - lower) + missed
    return total / len(CURVE_LEVELS)
