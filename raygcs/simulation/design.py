"""Where in the prior each run lies: a point with a coordinate from 0 to 1 for each parameter."""

import warnings
from typing import Literal

import numpy as np

Design = Literal["latin", "random", "adaptive"]

FOCUSED_SHARE = 0.2  # of the runs, and of the prior that they lie in
MAX_FITTED, CANDIDATES, STEP = 500, 2000, 0.01
LATIN, THRESHOLD, FOCUS = range(1, 4)  # streams of random numbers, apart from each run's own


def random_point(seed: int, realisation: int, dimensions: int) -> np.ndarray:
    return np.random.default_rng([seed, realisation]).random(dimensions)


def latin_hypercube(seed: int, first: int, count: int, dimensions: int) -> np.ndarray:
    """(run, dimension), with one run in each of `count` equal bands of every dimension."""
    rng = np.random.default_rng([seed, first, LATIN])
    bands = rng.permuted(np.tile(np.arange(count), (dimensions, 1)), axis=1).T
    return np.asarray((bands + rng.random(bands.shape)) / count)


class Focus:
    """The fifth of the prior in which some outputs change fastest.

    The slopes are finite differences of a Gaussian process for each output, since runs also differ
    in their random rock and cannot be differenced themselves.
    """

    def __init__(self, points: np.ndarray, outputs: np.ndarray, seed: int) -> None:
        """`points` is (run, dimension) and `outputs` is (run, output)."""
        from sklearn.exceptions import ConvergenceWarning  # slow to import, and seldom needed
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import RBF, WhiteKernel

        self._seed, self._dimensions = seed, points.shape[1]
        kernel = 1.0 * RBF(np.ones(self._dimensions), (0.1, 100)) + WhiteKernel(0.1, (1e-4, 10))
        spreads = outputs.std(axis=0)
        scaled = (outputs - outputs.mean(axis=0)) / np.where(spreads > 0, spreads, 1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # a parameter that does not matter
            self._models = [GaussianProcessRegressor(kernel).fit(points, each) for each in scaled.T]
        rng = np.random.default_rng([seed, 0, THRESHOLD])
        slopes = self._slopes(rng.random((CANDIDATES, self._dimensions)))
        self._least = np.quantile(slopes, 1 - FOCUSED_SHARE)

    def point(self, realisation: int) -> np.ndarray:
        rng = np.random.default_rng([self._seed, realisation, FOCUS])
        while True:
            candidates = rng.random((8, self._dimensions))
            for steep in candidates[self._slopes(candidates) >= self._least]:
                return np.asarray(steep)

    def _slopes(self, points: np.ndarray) -> np.ndarray:
        squares = np.zeros(len(points))
        for model in self._models:
            here = model.predict(points)
            for step in STEP * np.eye(self._dimensions):
                squares += (model.predict(points + step) - here) ** 2
        return np.sqrt(squares) / STEP
