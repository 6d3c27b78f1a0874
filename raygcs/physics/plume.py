"""Measures and reductions of a case's fields, whether simulated or predicted.

Fields are (time, *space). Values outside the reservoir do not count.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid

PLUME_SATURATION = 0.01


def in_plume(case: Case, *versions: Mapping[str, np.ndarray]) -> np.ndarray:
    """(time, *space): where any of these sets of fields has a plume's saturation."""
    found = np.zeros((len(case.grid.time), *case.grid.shape), bool)
    for fields in versions:
        found |= fields.get("saturation", 0) > PLUME_SATURATION
    return np.asarray(found & case["active"])


def plume_extent(case: Case, saturation: np.ndarray) -> np.ndarray:
    """(time,): how far the plume's cells reach from the nearest well, horizontally, in m.

    Gas that was there from the start is not plume. With no well, the origin is where the plume is
    first seen to be strongest.
    """
    least = np.where(case["active"], case.get("initial_saturation", 0) + PLUME_SATURATION, np.inf)
    footprint = np.asarray((saturation > least.astype(saturation.dtype)).any(axis=1))
    if case.grid.geometry == "radial":
        reach = np.array(case.grid.edges[1][1:])
    else:
        origins = np.argwhere(case["perforation"].any(axis=0)).tolist()
        if not origins:
            first = footprint.reshape(len(footprint), -1).any(axis=1).argmax()
            gained = (saturation[first] - least).max(axis=0)
            origins = np.argwhere(gained == gained.max())[:1].tolist()
        reach = _reach(case.grid, tuple(map(tuple, origins)))
    return np.asarray((footprint * reach).reshape(len(footprint), -1).max(axis=1))


def peak_buildup(case: Case, buildup: np.ndarray) -> np.ndarray:
    inside = np.where(case["active"], buildup, -np.inf)
    return np.asarray(inside.reshape(len(inside), -1).max(axis=1))


def vertical_average(case: Case, field: np.ndarray) -> np.ndarray:
    """(time, *lateral): weighted by pore volume, and NaN where a column has none."""
    pores = case.pore_volumes
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(pores > 0, field * pores, 0).sum(axis=1) / pores.sum(axis=0))


def section_index(case: Case) -> tuple[Any, ...]:
    """Takes (..., *space) to the vertical plane along x through the first well, or the middle."""
    if case.grid.geometry != "box":
        return (...,)
    rows = (cell[1] for cell in wells.top_cells(case).values())
    return (..., next(rows, case.grid.shape[1] // 2), slice(None))


@lru_cache(maxsize=1)  # for the samples of one case
def _reach(grid: Grid, origins: tuple[Sequence[int], ...]) -> np.ndarray:
    return reduce(np.minimum, (_farthest_corners(grid, origin) for origin in origins))


def _farthest_corners(grid: Grid, origin: Sequence[int]) -> np.ndarray:
    offsets = (
        grid.along(axis, np.abs(centres - centres[cell]) + np.diff(grid.edges[axis]) / 2)
        for axis, (centres, cell) in enumerate(zip(grid.centres[1:], origin, strict=True), 1)
    )
    return np.asarray(np.sqrt(sum(offset**2 for offset in offsets)))
