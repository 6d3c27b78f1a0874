"""Steady single-phase conductances of annular cells, in mD·m."""

from dataclasses import dataclass

import numpy as np

from raygcs.schema.case import Case


@dataclass(frozen=True)
class Conductances:
    """Each is zero where either end lies outside the reservoir."""

    outward: np.ndarray  # (z, r): to the next ring
    downward: np.ndarray  # (z, r): to the next row
    well: np.ndarray  # (z,): from the well's wall to the first ring


def pressure_radii(edges: np.ndarray) -> np.ndarray:
    """Where a logarithmic pressure profile takes its volume average in each ring."""
    moment = np.diff(edges**2 * np.log(edges)) / np.diff(edges**2)
    return np.asarray(np.exp(moment - 0.5))


def conductances(case: Case) -> Conductances:
    z_edges, r_edges = (np.array(edges) for edges in case.grid.edges)
    height, radius = np.diff(z_edges)[:, None], pressure_radii(r_edges)
    radial = 2 * np.pi * case["perm_h"] * height
    inner = radial / np.log(radius / r_edges[:-1])
    outer = radial / np.log(r_edges[1:] / radius)
    vertical = case["perm_v"] * case.grid.volumes / height / (height / 2)
    return Conductances(
        outward=np.pad(_in_series(outer[:, :-1], inner[:, 1:]), ((0, 0), (0, 1))),
        downward=np.pad(_in_series(vertical[:-1], vertical[1:]), ((0, 1), (0, 0))),
        well=inner[:, 0] * case["perforation"][:, 0],
    )


def _in_series(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(first * second / np.maximum(first + second, np.finfo(float).tiny))
