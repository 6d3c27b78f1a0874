"""Potentials in a network of conductances: by a banded factor, or by conjugate gradients.

The preconditioner is Gustafsson's (1978) modified incomplete Cholesky factor, which on a grid
changes only the diagonal. Time and memory are nearly proportional to the number of nodes.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg.lapack import dpbsv

from raygcs.physics.compiling import compiled

Solver = Callable[[np.ndarray, np.ndarray, np.ndarray, float], np.ndarray]

MODIFIED = 0.98  # the share of the dropped fill that the diagonal takes
MAX_ITERATIONS = 2000
WIDEST_BAND = 64  # a factor's cost grows with the square of its band
SURPLUS = 1e-13  # on the diagonal, so that rounding leaves a sealed pocket's pivot positive


def solver_for(first: np.ndarray, second: np.ndarray, places: np.ndarray) -> Solver:
    """`potentials` of these ends. Each node has a place, near those of the nodes that it joins."""
    order = np.argsort(places, kind="stable")
    rank = np.argsort(order)
    low, high = np.sort([rank[first], rank[second]], axis=0)
    if (width := int((high - low).max(initial=0))) > WIDEST_BAND:
        return partial(potentials, first, second)

    def solve(links: np.ndarray, grounding: np.ndarray, inflow: np.ndarray, _: float) -> np.ndarray:
        band = _band(low, high, links, grounding[order], width)
        return np.asarray(dpbsv(band.T, inflow[order], lower=True, overwrite_ab=True)[1][rank])

    return solve


@compiled
def _band(
    low: np.ndarray, high: np.ndarray, links: np.ndarray, grounding: np.ndarray, width: int
) -> np.ndarray:
    """(node, offset from the diagonal)"""
    band = np.zeros((len(grounding), width + 1))
    for i in range(len(grounding)):
        band[i, 0] = grounding[i]
    for k in range(len(links)):
        band[low[k], high[k] - low[k]] -= links[k]
        band[low[k], 0] += (1 + SURPLUS) * links[k]
        band[high[k], 0] += (1 + SURPLUS) * links[k]
    return band


@compiled
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    """BLAS would start threads for long vectors, and wait for them on a busy machine."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@compiled
def potentials(
    first: np.ndarray,
    second: np.ndarray,
    links: np.ndarray,
    grounding: np.ndarray,
    inflow: np.ndarray,
    tolerance: float,
) -> np.ndarray:
    """x, such that grounding · x + Σ link · (x − x beyond it) = inflow at each node.

    A link's `first` node is below its `second`, and links into a node come before those out of
    it. `tolerance` bounds the root of the squared imbalances' sum.
    """
    onward, diagonal = np.zeros(len(inflow)), grounding.copy()
    for k in range(len(links)):
        onward[first[k]] += links[k]
        diagonal[second[k]] += links[k]
    diagonal += onward
    pivot = diagonal.copy()
    for k in range(len(links)):
        fill = MODIFIED * (onward[first[k]] - links[k])
        pivot[second[k]] -= links[k] * (links[k] + fill) / pivot[first[k]]
    inverse = 1 / np.maximum(pivot, 1e-12 * diagonal)
    down, up = links * inverse[second], links * inverse[first]

    x, residual, direction = np.zeros(len(inflow)), inflow.copy(), np.zeros(len(inflow))
    before = 1.0
    for _ in range(MAX_ITERATIONS):
        if _dot(residual, residual) <= tolerance**2:
            break
        guess = residual * inverse
        for k in range(len(links)):
            guess[second[k]] += down[k] * guess[first[k]]
        for k in range(len(links) - 1, -1, -1):
            guess[first[k]] += up[k] * guess[second[k]]
        now = _dot(residual, guess)
        direction, before = guess + now / before * direction, now
        outflow = grounding * direction
        for k in range(len(links)):
            flux = links[k] * (direction[first[k]] - direction[second[k]])
            outflow[first[k]] += flux
            outflow[second[k]] -= flux
        length = now / _dot(direction, outflow)
        x += length * direction
        residual -= length * outflow
    return x
