"""How much CO2 a case's fields hold, and what keeps it there."""

from collections.abc import Mapping
from functools import cached_property
from types import EllipsisType

import numpy as np
from scipy import ndimage

from raygcs.physics import rock
from raygcs.physics.boundaries import open_sides, surrounded
from raygcs.physics.fluids import HEAD, WIDE_PRESSURES, co2_density, fluids_at, water_density
from raygcs.physics.initial_state import initial_pressure
from raygcs.schema.case import Case
from raygcs.schema.variables import KG_PER_MT

LEAST_DENSITY_CONTRAST = 1.0  # kg/m³
SEALED = 1e-3  # mD; rock this tight lets nothing through
TRAPPED = ("structural_mass", "residual_mass", "dissolved_mass")

Cells = np.ndarray | EllipsisType  # a mask, where the values given are (time, cell) of those alone
EVERYWHERE = ...


class Inventory:
    """For a case that has a temperature. Fields are (time, *space)."""

    def __init__(self, case: Case) -> None:
        domain = surrounded(case)
        self._case, self._pores = case, case.pore_volumes
        self._initial_pressure = initial_pressure(domain)[domain.inside]
        self._densities = co2_density(WIDE_PRESSURES, float(case["temperature"]))

    def pore_volumes(self, buildup: np.ndarray, cells: Cells = EVERYWHERE) -> np.ndarray:
        rise = self._initial_pressure[cells] + buildup - float(self._case["initial_pressure"])
        return np.asarray(self._pores[cells] * rock.swelling(rise))

    def capacity(
        self, saturation: np.ndarray, buildup: np.ndarray, cells: Cells = EVERYWHERE
    ) -> np.ndarray:
        """Each cell's kg of gaseous CO2 for each unit of saturation, at this saturation."""
        entry = self._input("entry_pressure", cells)
        capillary = rock.capillary_pressure(self._case, saturation, entry)
        pressure = self._initial_pressure[cells] + buildup + capillary
        density = np.interp(pressure, WIDE_PRESSURES, self._densities)
        return np.asarray(self.pore_volumes(buildup, cells) * density)

    def masses(self, fields: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Mt at each time, from both fields and perhaps `dissolved` and `highest_saturation`.

        Residual is what would stay if brine returned now; of the rest, structural is what fits in
        the traps that it lies in, and mobile is what is left. All but the mobile is trapped.
        """
        found = self._gaseous(fields)
        if "dissolved" in fields:
            cells = _occupied(fields["dissolved"])
            pores = self.pore_volumes(fields["pressure_buildup"][:, cells], cells)
            found["dissolved_mass"] = _megatonnes(pores * fields["dissolved"][:, cells])
        if found.keys() >= set(TRAPPED):
            found["trapped_mass"] = np.sum([found[name] for name in TRAPPED], axis=0)
        return found

    def saturated(self, saturation: np.ndarray, buildup: np.ndarray) -> np.ndarray:
        """What `dissolved` would be if all the brine were saturated."""
        state = float(self._case["temperature"]), float(self._case.get("salinity", 0))
        soluble, pressure = (
            fluids_at(WIDE_PRESSURES, *state).soluble,
            self._initial_pressure + buildup,
        )
        return np.asarray((1 - saturation) * np.interp(pressure, WIDE_PRESSURES, soluble))

    def _gaseous(self, fields: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        case, cells = self._case, _occupied(fields["saturation"])
        saturation = fields["saturation"][:, cells]
        capacity = self.capacity(saturation, fields["pressure_buildup"][:, cells], cells)
        parts = {"gaseous_co2": saturation}
        if "swi" in case:  # without rock curves the split is unknown
            if "highest_saturation" in fields:
                highest = fields["highest_saturation"][:, cells]
            else:
                highest = np.maximum.accumulate(saturation)
            initial = self._input("initial_saturation", cells)
            residual = np.minimum(saturation, rock.residual_saturation(case, highest, initial))
            room = self._traps[cells] * (1 - case["swi"] - residual).clip(min=0)
            structural = np.minimum(saturation - residual, room)
            parts |= {
                "mobile_mass": saturation - residual - structural,
                "structural_mass": structural,
                "residual_mass": residual,
            }
        return {name: _megatonnes(capacity * part) for name, part in parts.items()}

    def _input(self, name: str, cells: Cells) -> np.ndarray | float:
        return self._case[name][cells] if name in self._case else 0

    @cached_property
    def _traps(self) -> np.ndarray:
        return trap_shares(self._case)


def trap_shares(case: Case) -> np.ndarray:
    """The share of each cell that CO2 at rest can fill before it spills out of the grid.

    CO2 enters a cell once its base is below the cell's top by the column that the entry pressure
    holds. A cell's spill depth is the least such depth over all paths out: by the open sides, or
    by any side if none is open.
    """
    height = case.grid.along(0, np.diff(case.grid.edges[0]))
    passable = case["active"] & (case["perm_h"] > SEALED)
    entered = np.where(passable, case.depths - height / 2 + _held_column(case), np.inf)

    sides = open_sides(case)
    if not np.any(sides):
        sides = [(0, 0), *((int(axis != "r"), 1) for axis in case.grid.axes[1:])]
    spill = np.full(entered.shape, np.inf)
    for axis, (before, after) in enumerate(sides):
        for end in [0] * before + [-1] * after:
            np.moveaxis(spill, axis, 0)[end] = np.moveaxis(entered, axis, 0)[end]
    neighbours = ndimage.generate_binary_structure(spill.ndim, 1)
    while True:
        lower = np.maximum(entered, ndimage.minimum_filter(spill, footprint=neighbours))
        if np.array_equal(lower, spill):
            return np.asarray(((spill - np.where(passable, entered, 0)) / height).clip(0, 1))
        spill = lower


def _held_column(case: Case) -> np.ndarray:
    """m of CO2."""
    state = case["initial_pressure"], float(case["temperature"])
    contrast = water_density(*state, float(case.get("salinity", 0))) - co2_density(*state)
    weight = np.maximum(contrast, LEAST_DENSITY_CONTRAST) * HEAD
    return np.asarray(case.get("entry_pressure", 0) / weight)


def _occupied(field: np.ndarray) -> np.ndarray:
    """The cells that ever hold any. Most do not, and need no computing."""
    return np.asarray(field.any(axis=0))


def _megatonnes(kilograms: np.ndarray) -> np.ndarray:
    return np.asarray(kilograms.sum(axis=1) / KG_PER_MT)
