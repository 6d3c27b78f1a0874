"""A case's rock and fluids on its mesh, with typical values for what the case does not say."""

from dataclasses import replace

import numpy as np

from raygcs.features.transport import Fluid, Rock
from raygcs.physics import rock
from raygcs.physics.boundaries import surrounded
from raygcs.physics.fluids import WIDE_PRESSURES, fluids_at
from raygcs.physics.initial_state import hydrostatic, regional
from raygcs.physics.mesh import Mesh
from raygcs.schema import wells
from raygcs.schema.case import Case

ASSUMED = {"temperature": 60, "swi": 0, "co2_exponent": 2, "brine_exponent": 4}
COLDEST, LEAST_ROOM = 5.0, 0.01  # °C, above ice; of the pores
MOST_SOLUBLE = 0.8  # of the gas's density, which near 1 bar is below what brine dissolves


class Medium:
    """Its cells include those outside open sides. Tables are over `WIDE_PRESSURES`."""

    def __init__(self, case: Case) -> None:
        values = {name: np.array(value) for name, value in ASSUMED.items()} | dict(case.values)
        values["swi"] = values["swi"].clip(max=1 - LEAST_ROOM)
        self.domain = surrounded(replace(case, values=values))
        self.case = case = self.domain.case
        self.mesh = mesh = Mesh(case)

        temperature = max(float(case["temperature"]), COLDEST)
        self.fluids = fluids = fluids_at(
            WIDE_PRESSURES, temperature, float(case.get("salinity", 0))
        )
        self.soluble = np.minimum(fluids.soluble, MOST_SOLUBLE * fluids.co2_density)
        self.datum = float(case["initial_pressure"])
        self.brine_density = float(at(fluids.water_density, self.datum))
        self.brine_viscosity = float(at(fluids.water_viscosity, self.datum))
        self._co2_give, self._brine_give = (
            np.gradient(np.log(density), WIDE_PRESSURES).clip(min=0)
            for density in (fluids.co2_density, fluids.water_density)
        )
        # Where there is gas, a rise in pressure also dissolves some of it.
        freed = (1 / fluids.co2_density - fluids.dissolved_volume).clip(min=0)
        self._dissolving_give = np.gradient(self.soluble, WIDE_PRESSURES).clip(min=0) * freed

        self.hydrostatic = mesh.listed(hydrostatic(case, fluids.water_density))
        self.initial_pressure = self.hydrostatic + mesh.listed(regional(self.domain))
        self.room = 1 - float(case["swi"])
        self.initial_saturation = mesh.listed(case.get("initial_saturation", 0)).clip(max=self.room)
        points = np.linspace(0, self.room, rock.CURVE_POINTS)
        entry = mesh.listed(case.get("entry_pressure", 0))[:, None]
        self.capillary_curves = rock.capillary_pressure(case, points, entry)
        self._curves = (*rock.relative_permeabilities(case, points), self.capillary_curves)
        gas, pressure = self.initial_saturation, self.initial_pressure
        capillary = rock.capillary_pressure(case, gas, entry[:, 0])
        held = gas * at(fluids.co2_density, pressure + capillary)
        self.initial_content = held + (gas > 0) * (1 - gas) * at(self.soluble, pressure)

        count, by_depth = wells.count(case), np.argsort(-mesh.depths[mesh.perforated])
        self.drilled = np.bincount(mesh.well_of, minlength=count) > 0
        self.tops = np.zeros(count, int)  # each well's highest open cell
        self.tops[mesh.well_of[by_depth]] = mesh.perforated[by_depth]
        stated = np.broadcast_to(case.get("pressure_limit", 0), count)
        self.limits = np.where(stated > 0, stated, WIDE_PRESSURES[-1])

    def rock_after(self, highest: np.ndarray) -> Rock:
        residual = rock.residual_saturation(self.case, highest, self.initial_saturation)
        return Rock(self.room, *self._curves, self.initial_saturation, highest, residual)

    def fluid_at(self, pressure: np.ndarray, capillary: np.ndarray, weights: np.ndarray) -> Fluid:
        """The typical density is the mean with these weights."""
        density = at(self.fluids.co2_density, pressure + capillary)
        typical = float(np.average(density, weights=weights))
        fluidity = density / typical / at(self.fluids.co2_viscosity, pressure)
        soluble = at(self.soluble, pressure)
        return Fluid(density, soluble, fluidity, 1 / self.brine_viscosity, typical)

    def pores_at(self, pressure: np.ndarray) -> np.ndarray:
        return np.asarray(self.mesh.pores * rock.swelling(pressure - self.datum))

    def compressibility(self, pressure: np.ndarray, saturation: np.ndarray) -> np.ndarray:
        """1/bar, of the pores and all that they hold."""
        co2, brine = at(self._co2_give, pressure), at(self._brine_give, pressure)
        brine += (saturation > 0) * at(self._dissolving_give, pressure)
        return np.asarray(rock.ROCK_COMPRESSIBILITY + brine + saturation * (co2 - brine))

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        """(..., cell) to (..., *space) of the case's own grid."""
        before = [slice(None)] * (values.ndim - 1)
        return self.mesh.placed(values.astype(np.float32))[*before, *self.domain.inside]


def at(table: np.ndarray, pressure: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.interp(pressure, WIDE_PRESSURES, table))
