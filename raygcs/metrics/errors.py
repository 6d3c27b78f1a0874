"""Error measures, kept as sums so that they do not depend on how cases were shared out."""

from collections.abc import Mapping, Sequence

import numpy as np

from raygcs.physics.plume import PLUME_SATURATION

NORM_FLOOR = 1e-3

# One case's contribution, as numbers that add across cases and workers.
PER_CASE = ("relative_l2", "relative_l2_dz", "relative_l2_dr", "mre")
POOLED = ("values", "absolute_error", "squared_error", "true", "squared_true")
SUMS = ("cases", *PER_CASE, *POOLED, *(f"plume_{name}" for name in POOLED))


def error_sums(
    predicted: np.ndarray, true: np.ndarray, active: np.ndarray, centres: tuple[np.ndarray, ...]
) -> np.ndarray:
    """One case's part of each of `SUMS`, from fields (time, *space) and the cells' positions.

    `relative_l2_dr` is of the horizontal gradient: along r, along x, or along x and y together.
    """
    true = true.astype(float)
    error = predicted - true
    slopes = [
        relative_norm(*(_slopes(field, active, axes, centres) for field in (error, true)))
        for axes in ([0], range(1, active.ndim))
    ]
    error, true = error[:, active], true[:, active]
    plume = np.maximum(true, predicted[:, active]) > PLUME_SATURATION
    over_range = np.abs(error).mean() / max(np.ptp(true), NORM_FLOOR)
    per_case = [relative_norm(error, true), *slopes, over_range]
    return np.array([1, *per_case, *_pooled(error, true), *_pooled(error[plume], true[plume])])


def scores(sums: np.ndarray, field: str) -> dict[str, float]:
    """Means over cases of `PER_CASE`; the others pool the values of all cases."""
    total = dict(zip(SUMS, sums.tolist(), strict=True))
    found = {name: total[name] / total["cases"] for name in PER_CASE}
    found |= {"rmse": (total["squared_error"] / total["values"]) ** 0.5, "r2": _r2(total, "")}
    if field == "saturation":
        del found["mre"]
        found["mpe"] = total["plume_absolute_error"] / max(total["plume_values"], 1)
        found["plume_r2"] = _r2(total, "plume_")
    return found


def relative_norm(error: np.ndarray, true: np.ndarray) -> float:
    return float(np.sqrt(np.square(error).sum()) / max(np.sqrt(np.square(true).sum()), NORM_FLOOR))


def _slopes(
    field: np.ndarray, active: np.ndarray, axes: Sequence[int], centres: tuple[np.ndarray, ...]
) -> np.ndarray:
    """Forward differences between active neighbours."""
    parts = []
    for axis in axes:
        lines, inside = np.moveaxis(field, axis + 1, -1), np.moveaxis(active, axis, -1)
        slopes = np.diff(lines) / np.diff(centres[axis])
        parts.append(slopes[:, inside[..., 1:] & inside[..., :-1]])
    return np.concatenate(parts, axis=1)


def _pooled(error: np.ndarray, true: np.ndarray) -> list[float]:
    powers = (np.abs(error), np.square(error), true, np.square(true))
    return [true.size, *(values.sum() for values in powers)]


def _r2(total: Mapping[str, float], prefix: str) -> float:
    count, true = max(total[f"{prefix}values"], 1), total[f"{prefix}true"]
    spread = max(total[f"{prefix}squared_true"] - true**2 / count, NORM_FLOOR**2)
    return 1 - total[f"{prefix}squared_error"] / spread
