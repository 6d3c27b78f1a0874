"""The structural similarity index ("Image Quality Assessment: From Error Visibility to Structural
Similarity"), for a reservoir of any shape."""

import numpy as np
from scipy.ndimage import gaussian_filter

WINDOW, TRUNCATION = 1.5, 3.5  # a Gaussian's deviation in cells, and how many of those it spans
STEADIERS = (0.01, 0.03)  # of the truth's range
LEAST_RANGE = 1e-3


def ssim(predicted: np.ndarray, true: np.ndarray, active: np.ndarray) -> np.ndarray:
    """(time, *space): of the active cells around each cell, at each time."""

    def blurred(field: np.ndarray) -> np.ndarray:
        inside = np.where(active, field, 0).astype(float)
        return np.asarray(
            gaussian_filter(inside, [0, *[WINDOW] * active.ndim], truncate=TRUNCATION)
        )

    weight = blurred(active[None]).clip(min=1e-12)
    x, y, xx, yy, xy = (
        blurred(field) / weight
        for field in (predicted, true, predicted**2, true**2, predicted * true)
    )
    span = max(np.ptp(true[:, active]), LEAST_RANGE)
    first, second = ((share * span) ** 2 for share in STEADIERS)
    brightness = (2 * x * y + first) / (x**2 + y**2 + first)
    return np.asarray(brightness * (2 * (xy - x * y) + second) / (xx - x**2 + yy - y**2 + second))
