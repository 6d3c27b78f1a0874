"""A polygon on the map, as its corners (corner, 2)."""

import numpy as np
from matplotlib.path import Path

CIRCLE_CORNERS = 360


def circle(centre: np.ndarray, radius: float) -> np.ndarray:
    turns = np.linspace(0, 2 * np.pi, CIRCLE_CORNERS, endpoint=False)
    return np.asarray(centre + radius * np.column_stack([np.cos(turns), np.sin(turns)]))


def holds(corners: np.ndarray, points: np.ndarray) -> np.ndarray:
    return Path(corners).contains_points(points.reshape(-1, 2)).reshape(points.shape[:-1])


def distance(corners: np.ndarray, point: np.ndarray) -> float:
    """To the nearest side."""
    sides, offsets = np.roll(corners, -1, axis=0) - corners, point - corners
    along = (offsets * sides).sum(axis=1) / np.square(sides).sum(axis=1).clip(min=1e-12)
    return float(np.linalg.norm(offsets - along.clip(0, 1)[:, None] * sides, axis=1).min())


def crosses_itself(corners: np.ndarray) -> bool:
    sides, offsets = np.roll(corners, -1, axis=0) - corners, corners - corners[:, None]
    left = sides[:, :1] * offsets[..., 1] - sides[:, 1:] * offsets[..., 0]  # (side, corner)
    straddled = left * np.roll(left, -1, axis=1) < 0
    return bool((straddled & straddled.T).any())
