"""A case's wells and their schedule, always with a well axis, even where the case has none."""

import numpy as np
from numpy.typing import ArrayLike

from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR

SAME_DAY = 0.5  # days; injection that ends this near a report ends at it


def count(case: Case) -> int:
    return max(case.grid.wells, 1)


def numbers(case: Case) -> np.ndarray:
    """For each cell its well, counted from 1, or 0."""
    return case["well_number" if case.grid.wells else "perforation"].astype(int)


def with_axis(case: Case, values: np.ndarray) -> np.ndarray:
    """A variable that is by well, as (..., well)."""
    return values if case.grid.wells else values[..., None]


def as_stored(case: Case, values: np.ndarray) -> np.ndarray:
    return values if case.grid.wells else values[..., 0]


def top_cells(case: Case) -> dict[int, tuple[int, ...]]:
    """The first open cell of each well that has one, by its place on the well axis."""
    cells = np.argwhere(owner := numbers(case))
    found, first = np.unique(owner[*cells.T], return_index=True)
    return {int(n) - 1: tuple(cells[at].tolist()) for n, at in zip(found, first, strict=True)}


def with_shut_in_pressure(case: Case, flowing: np.ndarray, pressure: np.ndarray) -> np.ndarray:
    """A shut well reports 0. There, `flowing` (time, well) gets the rock's pressure."""
    filled = np.array(flowing)
    for well, cell in top_cells(case).items():
        in_rock = np.moveaxis(pressure, 0, -1)[cell]
        filled[:, well] = np.where(flowing[:, well] > 0, flowing[:, well], in_rock)
    return filled


def shut_in_day(case: Case) -> float:
    reports = np.array(case.grid.time)
    day = float(case.get("injection_time", np.inf)) * DAYS_PER_YEAR
    nearest = reports[np.abs(reports - day).argmin()]
    return float(nearest if abs(nearest - day) < SAME_DAY else min(day, reports[-1]))


def open_days(case: Case) -> np.ndarray:
    """(time,): the days of injection in the interval that ends at each report."""
    return np.diff(np.minimum(case.grid.time, shut_in_day(case)), prepend=0)


def open_rates(case: Case) -> np.ndarray:
    """(time, well): Mt/yr asked of each well in each interval, until injection ends."""
    if "well_share" in case:
        return float(case["rate"]) * with_axis(case, case["well_share"]).astype(float)
    return float(case["rate"]) * np.tile(np.arange(count(case)) == 0, (len(case.grid.time), 1))


def requested_mass(case: Case) -> np.ndarray:
    """(time, well): Mt asked of each well in each interval."""
    return np.asarray(open_rates(case) * open_days(case)[:, None] / DAYS_PER_YEAR)


def injected_mass(case: Case, achieved_rate: np.ndarray, days: ArrayLike) -> np.ndarray:
    """(time,): Mt so far, from each well's mean rate in the interval that ends on each day."""
    years = np.diff(days, prepend=0) / DAYS_PER_YEAR
    return np.asarray(np.cumsum(with_axis(case, achieved_rate).sum(axis=1) * years))
