"""Measures and reductions of a case's fields, whether simulated or predicted.

Fields are (time, *space). Values outside the reservoir do not count.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from raygcs.schema import wells
from raygcs.schema.case import Case

PLUME_SATURATION = 0.01


def plume_extent(case: Case, saturation: np.ndarray) -> np.ndarray:
    """(time,): how far the plume's cells reach from the nearest well, horizontally, in m.

    Gas that was there from the start is not plume. With no well, the origin is where the plume is
    first seen to be strongest.
    """
    gained = np.where(case["active"], saturation - case.get("initial_saturation", 0), 0).max(axis=1)
    footprint = gained > PLUME_SATURATION
    if case.grid.geometry == "radial":
        reach = np.array(case.grid.edges[1][1:])
    else:
        first = gained[footprint.reshape(len(gained), -1).any(axis=1).argmax()]
        strongest = np.argwhere(first == first.max())[0].tolist()
        origins = np.argwhere(case["perforation"].any(axis=0)).tolist() or [strongest]
        reach = reduce(np.minimum, (_farthest_corners(case, origin) for origin in origins))
    return np.asarray((footprint * reach).reshape(len(gained), -1).max(axis=1))


def peak_buildup(case: Case, buildup: np.ndarray) -> np.ndarray:
    return np.asarray(buildup[:, case["active"]].max(axis=1))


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


def _farthest_corners(case: Case, origin: Sequence[int]) -> np.ndarray:
    grid = case.grid
    offsets = (
        grid.along(axis, np.abs(centres - centres[cell]) + np.diff(grid.edges[axis]) / 2)
        for axis, (centres, cell) in enumerate(zip(grid.centres[1:], origin, strict=True), 1)
    )
    return np.asarray(np.sqrt(sum(offset**2 for offset in offsets)))
