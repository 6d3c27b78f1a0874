"""A predictive distribution: a centre and a scale for every value, cut to the physical range."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist

import numpy as np

Values = np.ndarray | float

LEAST_SCALE = 1e-6


def normal_multiplier(level: float) -> Values:
    return NormalDist().inv_cdf((1 + level) / 2)


@dataclass(frozen=True)
class Spread:
    centre: np.ndarray  # may lie past a bound, which then is likelier than any other value
    epistemic: np.ndarray
    aleatoric: np.ndarray
    low: Values
    high: Values
    multiplier: Callable[[float], Values] = normal_multiplier  # of the scale, for a level

    @cached_property
    def mean(self) -> np.ndarray:
        return self._moved(0)

    @cached_property
    def scale(self) -> np.ndarray:
        return np.asarray(np.maximum(np.hypot(self.epistemic, self.aleatoric), LEAST_SCALE))

    @property
    def bounded_aleatoric(self) -> np.ndarray:
        """Less where the physical range cuts it off."""
        return np.asarray((self._moved(self.aleatoric) - self._moved(-self.aleatoric)) / 2)

    def interval(self, level: float) -> tuple[np.ndarray, np.ndarray]:
        reach = self.multiplier(level) * self.scale
        return self._moved(-reach), self._moved(reach)

    def needed(self, truth: np.ndarray) -> np.ndarray:
        """The least multiplier whose interval holds each true value.

        One that a simulator's tolerance left past a bound counts as on it: no width would hold it.
        """
        truth = np.clip(truth, self.low, self.high)
        above = np.where(truth > self.low, truth - self.centre, 0)
        below = np.where(truth < self.high, self.centre - truth, 0)
        return np.asarray(np.maximum(above, below) / self.scale)

    def _moved(self, distance: Values) -> np.ndarray:
        return np.asarray(np.clip(self.centre + distance, self.low, self.high))
