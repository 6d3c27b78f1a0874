"""One reservoir and its injection, with or without what a simulator made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from raygcs.errors import InputError, unknown
from raygcs.schema.grid import Grid
from raygcs.schema.variables import REQUIRED, VARIABLES

ROUNDING_SLACK = 1e-3  # of a range: simulators overshoot saturation's bounds by about this
LEAST_PEAK_PERMEABILITY = 1e-6  # mD; anything in m² is far below


@dataclass(frozen=True, eq=False)
class Case:
    """`case[name]` is a variable of `VARIABLES`, zero outside the reservoir."""

    grid: Grid
    values: Mapping[str, np.ndarray] = field(repr=False)
    realisation: int = 0
    parameters: Mapping[str, float] = field(default_factory=dict)  # what the prior drew

    def __getitem__(self, name: str) -> np.ndarray:
        return self.values[name]

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def get(self, name: str, default: ArrayLike) -> np.ndarray:
        return np.asarray(self.values.get(name, default))

    @property
    def volumes(self) -> np.ndarray:
        """Bulk volume of each cell, m³."""
        return self["cell_volume"].astype(float) if "cell_volume" in self else self.grid.volumes

    @property
    def pore_volumes(self) -> np.ndarray:
        return np.asarray(self["porosity"] * self.volumes)

    @property
    def depths(self) -> np.ndarray:
        """Of each cell's centre, in m below the datum at which `initial_pressure` holds."""
        flat = self.grid.along(0, self.grid.centres[0] - self.grid.edges[0][0])
        return np.broadcast_to(self.get("cell_depth", flat).astype(float), self.grid.shape)

    @property
    def rows(self) -> int:
        """The number of rows down to the reservoir's base."""
        active = self["active"]
        return int(np.flatnonzero(active.reshape(len(active), -1).any(axis=1))[-1]) + 1


def make_case(
    grid: Grid,
    values: Mapping[str, ArrayLike],
    realisation: int = 0,
    parameters: Mapping[str, float] | None = None,
    place: str = "case",
) -> Case:
    """A case from raw arrays, or a refusal naming the variable that is wrong."""
    for name in values:
        if name not in VARIABLES:
            raise InputError(f"{place}: {unknown('variable', name, list(VARIABLES))}")
    if missing := [name for name in REQUIRED[grid.geometry] if name not in values]:
        raise InputError(f"{place}: {', '.join(missing)} is missing.")
    active = _checked("active", values["active"], grid, np.True_, place)
    clean = {
        name: _checked(name, values[name], grid, active, place)
        for name in VARIABLES
        if name in values
    }
    if not active.any():
        raise InputError(f"{place}: active is false everywhere, so there is no reservoir.")
    if clean["rate"] > 0 and not clean["perforation"].any():
        raise InputError(f"{place}: perforation opens no active cell, yet rate is above zero.")
    for name in ("perm_h", "perm_v"):
        # A reservoir may be sealed vertically, but not in the direction of flow.
        peak = clean[name].max()
        if peak < LEAST_PEAK_PERMEABILITY and (peak > 0 or name == "perm_h"):
            raise InputError(
                f"{place}: {name} is at most {peak:.3g} mD. If that is m², multiply by 1.013e15."
            )
    if grid.wells:
        _check_wells(clean, grid.wells, place)
    return Case(grid, clean, realisation, parameters or {})


def _check_wells(values: Mapping[str, np.ndarray], wells: int, place: str) -> None:
    if "well_number" not in values:
        raise InputError(f"{place}: well_number is missing, so the wells cannot be told apart.")
    numbers = values["well_number"]
    if (
        numbers.max() > wells
        or (numbers % 1).any()
        or ((numbers > 0) != values["perforation"]).any()
    ):
        raise InputError(
            f"{place}: well_number must be a whole number from 1 to {wells} where perforation is "
            "true, and 0 elsewhere."
        )
    if "well_share" not in values and numbers.max() > 1:
        raise InputError(f"{place}: well_share is missing, so the rate cannot be shared out.")
    asked = np.flatnonzero(values.get("well_share", np.zeros((1, 1))).any(axis=0)) + 1
    for number in np.setdiff1d(asked, numbers):
        raise InputError(f"{place}: well {number} has a well_share but opens no active cell.")


def _checked(
    name: str, raw: ArrayLike, grid: Grid, active: np.ndarray | np.bool_, place: str
) -> np.ndarray:
    variable, array = VARIABLES[name], np.asarray(raw)
    dims = variable.dims(grid)
    if array.shape != variable.shape(grid):
        raise InputError(
            f"{place}: {name} has shape {array.shape}; ({', '.join(dims)}) on a grid of {grid} "
            f"is {variable.shape(grid)}."
        )
    if array.dtype.kind not in "biuf":
        raise InputError(f"{place}: {name} holds {array.dtype} values; it must hold numbers.")
    if variable.in_space:
        array = np.where(active, array, 0)
    slack = ROUNDING_SLACK * variable.output * min(variable.high - variable.low, 1)
    if variable.flag:
        good, expected = (array == 0) | (array == 1), "true or false"
    else:
        good = (array >= variable.low - slack) & (array <= variable.high + slack)
        unit = "as a fraction" if variable.unit == "1" else variable.unit
        expected = f"from {variable.low:g} to {variable.high:g} {unit}"
    if not good.all():
        index = np.unravel_index(np.argmin(good), array.shape)
        value = "NaN" if np.isnan(array[index]) else f"{array[index]:g}"
        where = "".join(f", {dim}={at}" for dim, at in zip(dims, index, strict=True))
        raise InputError(f"{place}{where}: {name} is {value}; it must be {expected}.")
    return array.astype(bool if variable.flag else np.float32)
