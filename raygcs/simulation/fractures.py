"""Vertical fracture corridors, as the permeability that they add to the cells that they cross."""

from collections.abc import Mapping

import numpy as np

POINTS = 200  # along each corridor


def fracture_permeability(
    rng: np.random.Generator, drawn: Mapping[str, float], y: np.ndarray, x: np.ndarray
) -> list[np.ndarray]:
    """mD along z, y and x, each (y, x), for cells with these edges."""
    count, length = int(drawn["fractures"]), drawn["fracture_length"]
    middles = rng.random((2, count, 1)) * np.reshape([drawn["size_y"], drawn["size_x"]], (2, 1, 1))
    strike = rng.uniform(0, np.pi, (count, 1))
    direction = np.array([np.sin(strike), np.cos(strike)])
    points = middles + direction * length * ((np.arange(POINTS) + 0.5) / POINTS - 0.5)
    each = drawn["fracture_conductivity"] * length / POINTS / np.outer(np.diff(y), np.diff(x))
    weights = (np.repeat(share, POINTS) for share in (np.ones(count), *direction**2))
    return [each * np.histogramdd(points.reshape(2, -1).T, (y, x), weights=w)[0] for w in weights]
