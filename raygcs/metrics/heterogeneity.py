"""Error against how much a case's permeability varies."""

from collections.abc import Sequence

import numpy as np

LEAST_PERMEABILITY = 1e-3  # mD; a seal has no logarithm
MAX_BINS, LEAST_CASES_PER_BIN = 8, 8


def log_spread(permeability: np.ndarray, active: np.ndarray) -> float:
    """The standard deviation of log10 k over the reservoir."""
    return float(np.log10(permeability[active].clip(min=LEAST_PERMEABILITY)).std())


def rmse_by_spread(spreads: Sequence[float], rmse: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean spread and the mean of the cases' RMSE, in bins that hold equally many cases."""
    count = np.clip(len(spreads) // LEAST_CASES_PER_BIN, 1, MAX_BINS)
    bins = np.array_split(np.argsort(spreads), count)
    means = np.array([(np.take(spreads, cases).mean(), rmse[cases].mean()) for cases in bins])
    return means[:, 0], means[:, 1]
