"""How much CO2 a case's fields hold, and what keeps it there."""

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


class Inventory:
    """For a case that has a temperature, at a pressure build-up (time, *space)."""

    def __init__(self, case: Case, buildup: np.ndarray) -> None:
        domain = surrounded(case)
        self._case = case
        self._pressure = initial_pressure(domain)[domain.inside] + buildup
        self._densities = co2_density(WIDE_PRESSURES, float(case["temperature"]))
        self.pore_volumes = rock.pore_volumes_at(case, self._pressure)

    def capacity(self, saturation: np.ndarray) -> np.ndarray:
        """Each cell's kg of gaseous CO2 for each unit of saturation, at this saturation."""
        entry = self._case.get("entry_pressure", 0)
        pressure = self._pressure + rock.capillary_pressure(self._case, saturation, entry)
        return np.asarray(self.pore_volumes * np.interp(pressure, WIDE_PRESSURES, self._densities))

    def gaseous_masses(
        self, saturation: np.ndarray, highest: np.ndarray | None = None
    ) -> dict[str, np.ndarray]:
        """Mt at each time. Residual is what would stay if brine returned now; of the rest,
        structural is what fits in the traps that it lies in, and mobile is what is left."""
        case, capacity = self._case, self.capacity(saturation)
        total = {"gaseous_co2": _megatonnes(capacity * saturation)}
        if "swi" not in case:  # without rock curves the split is unknown
            return total
        highest = np.maximum.accumulate(saturation) if highest is None else highest
        initial = case.get("initial_saturation", 0)
        residual = np.minimum(saturation, rock.residual_saturation(case, highest, initial))
        room = trap_shares(case) * (1 - case["swi"] - residual).clip(min=0)
        structural = np.minimum(saturation - residual, room)
        parts = {
            "mobile_mass": saturation - residual - structural,
            "structural_mass": structural,
            "residual_mass": residual,
        }
        return total | {name: _megatonnes(capacity * part) for name, part in parts.items()}

    def dissolved_mass(self, dissolved: np.ndarray) -> np.ndarray:
        return _megatonnes(self.pore_volumes * dissolved)

    def mass(self, saturation: np.ndarray, dissolved: np.ndarray) -> np.ndarray:
        return _megatonnes(self.capacity(saturation) * saturation) + self.dissolved_mass(dissolved)

    def saturated(self, saturation: np.ndarray) -> np.ndarray:
        """What `dissolved` would be if all the brine were saturated."""
        state = float(self._case["temperature"]), float(self._case.get("salinity", 0))
        soluble = fluids_at(WIDE_PRESSURES, *state).soluble
        return np.asarray((1 - saturation) * np.interp(self._pressure, WIDE_PRESSURES, soluble))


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


def _megatonnes(kilograms: np.ndarray) -> np.ndarray:
    return np.asarray(kilograms.reshape(len(kilograms), -1).sum(axis=1) / KG_PER_MT)
