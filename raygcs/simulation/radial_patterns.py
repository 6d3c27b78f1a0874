"""Patterns of log-permeability with zero mean and a standard deviation near one."""

from collections.abc import Callable

import numpy as np

# A pattern takes depths and radii in m, and the correlation length along each.
Pattern = Callable[[np.random.Generator, np.ndarray, np.ndarray, float, float], np.ndarray]


def gaussian(
    rng: np.random.Generator, z: np.ndarray, r: np.ndarray, length_z: float, length_r: float
) -> np.ndarray:
    """Correlation exp(−|Δz|/length_z − |Δr|/length_r), exact on uneven cells."""
    field = rng.standard_normal((len(z), len(r)))
    # An exponential correlation is Markov, so each slice follows from the one before it.
    for view, position, length in ((field, z, length_z), (field.T, r, length_r)):
        for i, kept in enumerate(np.exp(-np.diff(position) / length), 1):
            view[i] = kept * view[i - 1] + np.sqrt(1 - kept**2) * view[i]
    return field


def facies(
    rng: np.random.Generator, z: np.ndarray, r: np.ndarray, length_z: float, length_r: float
) -> np.ndarray:
    """Two to four rock types with sharp contacts, cut from a Gaussian field."""
    count = rng.integers(2, 5)
    contacts = np.sort(rng.normal(0, 0.7, count - 1))
    kind = np.digitize(gaussian(rng, z, r, length_z, length_r), contacts)
    levels = np.linspace(-1.2, 1.2, count)
    return np.asarray(levels[kind] + 0.25 * gaussian(rng, z, r, length_z, length_r))


def channels(
    rng: np.random.Generator, z: np.ndarray, r: np.ndarray, length_z: float, length_r: float
) -> np.ndarray:
    """Sand bodies that meander and pinch out in a tighter background."""
    count = rng.integers(3, 9)
    meander, swell = (gaussian(rng, np.arange(count), r, 1e-3, length_r) for _ in range(2))
    axis = rng.uniform(z[0], z[-1], (count, 1)) + 0.5 * length_z * meander
    half_height = rng.uniform(3, 12, (count, 1)) * (1 + 0.6 * swell)
    sand = (np.abs(z[:, None, None] - axis) < half_height).any(axis=1)
    return np.where(sand, 1.4, -0.6) + 0.25 * gaussian(rng, z, r, length_z, length_r)


def layers(
    rng: np.random.Generator, z: np.ndarray, r: np.ndarray, length_z: float, length_r: float
) -> np.ndarray:
    """Beds that run unchanged to the edge of the domain."""
    return np.repeat(gaussian(rng, z, r[:1], length_z, length_r), len(r), axis=1)


PATTERNS: tuple[Pattern, ...] = (gaussian, facies, channels, layers)
