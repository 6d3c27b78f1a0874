"""Sobol indices of an ensemble that has already been run, by sparse polynomial chaos.

The output is regressed on orthonormal Legendre polynomials of single inputs and of pairs. A term's
squared coefficient is its share of the variance (Sudret 2008). What no term explains comes from
randomness that is no input, or from interactions of three or more.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from numpy.polynomial.legendre import legvander

DEGREE, PAIR_DEGREE = 10, 6
MOST_POINTS, MOST_TERMS, HALVES = 2048, 40, 40
PREFERENCE = 0.97  # for each degree, since few points make many terms alike
TO_95 = 1.96


@dataclass(frozen=True)
class Indices:
    """Each is (3, ...): the estimate, and the ends of its 95% interval."""

    first: np.ndarray  # (3, input)
    total: np.ndarray
    pairs: np.ndarray  # (3, pair), in the order of `combinations`
    unexplained: np.ndarray


def sobol_indices(shares: np.ndarray, output: np.ndarray, seed: int = 0) -> Indices:
    """`shares` (point, input) are independent, and uniform from 0 to 1."""
    shares, output = shares[:MOST_POINTS], output[:MOST_POINTS] / output[:MOST_POINTS].std()
    (count, inputs), rng = shares.shape, np.random.default_rng(seed)
    degrees = _degrees(inputs)
    single = legvander(2 * shares - 1, DEGREE) * np.sqrt(2 * np.arange(DEGREE + 1) + 1)
    basis = np.array([single[:, np.flatnonzero(d), d[d > 0]].prod(axis=1) for d in degrees])
    involved = (degrees > 0).T
    alone = involved.sum(axis=0) == 1
    both = [involved[i] & involved[j] for i, j in combinations(range(inputs), 2)]
    sums = np.array([*(involved & alone), *involved, *both])

    def indices(points: np.ndarray) -> np.ndarray:
        parts, rest = _variances(basis[:, points], output[points], degrees.sum(axis=1))
        return np.asarray(np.append(sums @ parts, rest) / max(parts.sum() + rest, 1e-12))

    # Halves drawn without replacement scatter about the whole as it does about the truth.
    found = indices(np.arange(count))
    halves = np.array([indices(rng.permutation(count)[: count // 2]) for _ in range(HALVES)])
    reach = TO_95 * np.sqrt(np.square(halves - found).mean(axis=0))
    unseen = found[-1] * _penalty(count, len(basis)) / count  # a term this small is left out
    table = np.array([found, found - reach, found + np.maximum(reach, unseen)]).clip(0, 1)
    first, total, pairs, rest = np.split(table, [inputs, 2 * inputs, -1], axis=1)
    return Indices(first, total, pairs, rest[:, 0])


def _degrees(inputs: int) -> np.ndarray:
    """(term, input), with the linear terms first."""
    unit = np.eye(inputs, dtype=int)
    singles = [degree * row for degree in range(1, DEGREE + 1) for row in unit]
    powers = list(product(range(1, PAIR_DEGREE), repeat=2))
    pairs = [i * one + j * other for one, other in combinations(unit, 2) for i, j in powers]
    return np.array(singles + pairs)


def _penalty(count: int, terms: int) -> float:
    """For each term, by the extended Bayesian information criterion."""
    return float(np.log(count) + 2 * np.log(terms))


def _variances(
    basis: np.ndarray, output: np.ndarray, degrees: np.ndarray
) -> tuple[np.ndarray, float]:
    """Each term's, and the rest. Terms are added to the linear ones while they pay."""
    count, chosen = len(output), np.flatnonzero(degrees == 1).tolist()
    basis, output = basis - basis.mean(axis=1, keepdims=True), output - output.mean()
    weights = PREFERENCE**degrees / np.linalg.norm(basis, axis=1)
    fits: list[tuple[float, int, np.ndarray, float]] = []
    while len(fits) < min(MOST_TERMS, 1 + count // 8):
        terms = basis[chosen]
        coefficients = np.linalg.solve(terms @ terms.T + 1e-9 * np.eye(len(terms)), terms @ output)
        residual = output - coefficients @ terms
        rest = residual @ residual / max(count - len(chosen) - 1, 1)
        cost = count * np.log(residual @ residual + 1e-12) + len(fits) * _penalty(count, len(basis))
        fits.append((cost, len(chosen), coefficients, rest))
        chosen.append(int((np.abs(basis @ residual) * weights).argmax()))
    _, size, coefficients, rest = min(fits, key=lambda fit: fit[0])
    return np.bincount(chosen[:size], coefficients**2, len(basis)), float(rest)
