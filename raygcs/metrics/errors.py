"""Error measures, kept as sums so that they do not depend on how cases were shared out."""

import numpy as np

NORM_FLOOR = 1e-3
SUMS = ("cases", "relative_l2", "values", "squared_error", "true", "squared_true")


def error_sums(predicted: np.ndarray, true: np.ndarray) -> np.ndarray:
    """One case's contribution to each of `SUMS`, from the values in its active cells."""
    true = true.astype(float).ravel()
    squared_error, squared_true = np.square(predicted.ravel() - true).sum(), np.square(true).sum()
    relative = np.sqrt(squared_error) / max(np.sqrt(squared_true), NORM_FLOOR)
    return np.array([1, relative, true.size, squared_error, true.sum(), squared_true])


def scores(sums: np.ndarray) -> dict[str, float]:
    """The mean per-case relative L2, and RMSE and R² over the values of all cases together."""
    cases, relative, values, squared_error, true, squared_true = sums.tolist()
    spread = max(squared_true - true**2 / values, NORM_FLOOR**2)
    return {
        "relative_l2": relative / cases,
        "rmse": (squared_error / values) ** 0.5,
        "r2": 1 - squared_error / spread,
    }
