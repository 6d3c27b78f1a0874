"""Gaussian fields with the variogram 1 − exp(−|h / length|), as exact means over any cells.

The field is a sum of waves whose wave vectors are drawn from that variogram's spectrum, which is a
multivariate Cauchy distribution. So one draw is the same rock on every grid.
"""

from collections.abc import Sequence

import numpy as np

WAVES = 1024


def exponential_field(
    rng: np.random.Generator, edges: Sequence[np.ndarray], lengths: Sequence[float]
) -> np.ndarray:
    """(z, y, x), with mean 0 and, at a point, variance 1."""
    vectors = rng.standard_normal((3, WAVES)) / np.abs(rng.standard_normal(WAVES))
    amplitudes = (rng.standard_normal(WAVES) + 1j * rng.standard_normal(WAVES)) / WAVES**0.5
    z, y, x = map(_cell_means, edges, vectors / np.array(lengths)[:, None], strict=True)
    return np.array([((amplitudes * row * y) @ x.T).real for row in z])


def _cell_means(edges: np.ndarray, wave_numbers: np.ndarray) -> np.ndarray:
    """(cell, wave): of exp(ikx)."""
    centres, sizes = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    phases, spans = np.outer(centres, wave_numbers), np.outer(sizes, wave_numbers)
    return np.asarray(np.exp(1j * phases) * np.sinc(spans / (2 * np.pi)))
