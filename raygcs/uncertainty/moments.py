"""Count, mean and variance of a stream of arrays, in memory that does not grow with it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Moments:
    count: int
    mean: np.ndarray
    squared_deviations: np.ndarray

    @classmethod
    def of(cls, samples: np.ndarray) -> Moments:
        """From samples along the first axis."""
        mean = samples.mean(axis=0, dtype=float)
        return cls(len(samples), mean, np.square(samples - mean).sum(axis=0))

    def merged(self, other: Moments) -> Moments:
        """The moments of both streams together (Chan, Golub and LeVeque)."""
        count, gap = self.count + other.count, other.mean - self.mean
        between = gap**2 * self.count * other.count / count
        return Moments(
            count,
            self.mean + gap * other.count / count,
            self.squared_deviations + other.squared_deviations + between,
        )

    @property
    def std(self) -> np.ndarray:
        return np.asarray(np.sqrt(self.squared_deviations / (self.count - 1)))


class Running:
    """Moments of a short stream, in its own precision and in place, which is several times as fast.

    Deviations are from the first array, so they are small and little is lost to rounding.
    """

    def __init__(self) -> None:
        self._count = 0

    def add(self, values: np.ndarray) -> None:
        if not self._count:
            self._first, (self._total, self._squares) = values, np.zeros_like([values, values])
        deviation = values - self._first
        self._total += deviation
        self._squares += np.square(deviation, out=deviation)
        self._count += 1

    def moments(self) -> Moments:
        shift = self._total.astype(float) / self._count
        squares = (self._squares - self._count * shift**2).clip(min=0)
        return Moments(self._count, self._first + shift, squares)
