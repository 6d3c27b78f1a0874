"""The update of "Ensemble smoother with multiple data assimilation" (Emerick and Reynolds 2013)."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky, solve_triangular

# Their reciprocals add up to 1. Early steps are short, since the ensemble is then least linear.
INFLATIONS = (28 / 3, 7, 4, 2)


def smoothed(
    states: np.ndarray,
    predicted: np.ndarray,
    predict: Callable[[np.ndarray], np.ndarray],
    observed: np.ndarray,
    covariance: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """`states` (member, state), whose `predicted` values (member, value) are known, given what was
    observed with errors of this covariance."""
    root, members = cholesky(covariance, lower=True), len(states)
    for step, inflation in enumerate(INFLATIONS):
        misses = observed - (predict(states) if step else predicted)
        misses = solve_triangular(root, misses.T, lower=True).T  # now errors are standard normal
        noise = rng.standard_normal(misses.shape)
        targets = misses + inflation**0.5 * (noise - noise.mean(axis=0))
        left, sizes, right = np.linalg.svd(misses.mean(axis=0) - misses, full_matrices=False)
        gains = sizes / (sizes**2 + inflation * (members - 1))
        moves = (targets @ right.T * gains).astype(states.dtype)
        states = states + moves @ (left.T.astype(states.dtype) @ (states - states.mean(axis=0)))
    return states
