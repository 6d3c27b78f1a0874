"""A case at other days than its grid's reports."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from raygcs.errors import InputError, require_range
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES, inputs_among

MOST_PER_REPORT = 20  # all times are computed at once


def at_days(grid: Grid, days: ArrayLike) -> Grid:
    require_range("the number of times", np.size(days), 1, MOST_PER_REPORT * len(grid.time))
    values = {**grid.model_dump(), "time": np.ravel(days).tolist()}
    other = Grid.parse(values, "times")
    if other.time[-1] > grid.time[-1] * (1 + 1e-5):
        raise InputError(
            f"times reach day {other.time[-1]:g}; the last report is on day {grid.time[-1]:g}."
        )
    return other


def retimed(case: Case, grid: Grid) -> Case:
    """The inputs alone, with each schedule averaged over the new intervals."""
    values = {name: case[name] for name in inputs_among(case.values)}
    for name in (name for name in values if VARIABLES[name].in_time):
        end = wells.shut_in_day(case) if name == "well_share" else np.inf
        values[name] = _averaged(
            values[name], *(np.minimum(g.time, end) for g in (case.grid, grid))
        )
    return replace(case, grid=grid, values=values)


def selected(
    case: Case, outputs: Mapping[str, np.ndarray], days: np.ndarray, wanted: np.ndarray
) -> dict[str, np.ndarray]:
    """From outputs at `days`, those at `wanted`, with what derived masses need of the others."""
    found = dict(outputs)
    if "saturation" in outputs:
        found["highest_saturation"] = np.maximum.accumulate(outputs["saturation"])
    if "achieved_rate" in outputs:
        found["injected_mass"] = wells.injected_mass(case, outputs["achieved_rate"], days)
    found = {name: values[np.searchsorted(days, wanted)] for name, values in found.items()}
    if "achieved_rate" in outputs:
        found["achieved_rate"] = _averaged(outputs["achieved_rate"], days, wanted)
    return found


def _averaged(rates: np.ndarray, ends: np.ndarray, new_ends: np.ndarray) -> np.ndarray:
    """`rates` (time, ...) hold until each of `ends`. Their means until each of `new_ends`."""
    ends, new_ends = np.r_[0, ends], np.r_[0, new_ends]
    columns = np.reshape(rates, (len(rates), -1)).T * np.diff(ends)
    amounts = np.diff([np.interp(new_ends, ends, np.r_[0, each.cumsum()]) for each in columns])
    means = amounts / np.diff(new_ends).clip(min=1e-9)
    return means.T.reshape(-1, *rates.shape[1:]).astype(np.float32)
