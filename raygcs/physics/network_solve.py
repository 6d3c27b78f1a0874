"""Potentials in a network of conductances, by conjugate gradients.

The preconditioner is Gustafsson's (1978) modified incomplete Cholesky factor, which on a grid
changes only the diagonal. Time and memory are nearly proportional to the number of nodes.
"""

import numpy as np
from numba import njit

MODIFIED = 0.98  # the share of the dropped fill that the diagonal takes
MAX_ITERATIONS = 2000

compiled = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)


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
