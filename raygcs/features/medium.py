"""A case's rock and fluids on its mesh, with typical values for what the case does not say."""

from dataclasses import replace

import numpy as np

from raygcs.features import cells
from raygcs.features.faces import Faces
from raygcs.features.transport import Fluid, Rock
from raygcs.physics import rock
from raygcs.physics.boundaries import surrounded
from raygcs.physics.fluids import HEAD, WIDE_PRESSURES, fluids_at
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
        self.tables = self._tables()
        heads = HEAD * mesh.drop(mesh.depths)
        heavier = 1 - self.brine_density * fluids.dissolved_volume
        self.faces = Faces(mesh.first, mesh.second, mesh.links, heads, self.brine_density, heavier)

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
        density, soluble, fluidity, typical = cells.fluid_at(
            self.tables, pressure, capillary, weights
        )
        return Fluid(density, soluble, fluidity, 1 / self.brine_viscosity, typical)

    def pores_at(self, pressure: np.ndarray) -> np.ndarray:
        return np.asarray(self.mesh.pores * rock.swelling(pressure - self.datum))

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        """(..., cell) to (..., *space) of the case's own grid."""
        before = [slice(None)] * (values.ndim - 1)
        return self.mesh.placed(values.astype(np.float32))[*before, *self.domain.inside]

    def _tables(self) -> cells.Tables:
        fluids, nodes = self.fluids, WIDE_PRESSURES
        co2, brine, dissolving = (
            np.gradient(table, nodes).clip(min=0)
            for table in (np.log(fluids.co2_density), np.log(fluids.water_density), self.soluble)
        )
        # Where there is gas, a rise in pressure also dissolves some of it.
        wetted = brine + dissolving * (1 / fluids.co2_density - fluids.dissolved_volume).clip(min=0)
        below = (np.searchsorted(nodes, np.arange(nodes[-1]), "right") - 1).clip(min=0)
        of_co2 = fluids.co2_density, fluids.co2_viscosity, self.soluble, co2
        return cells.Tables(nodes, below, *of_co2, wetted, brine, rock.ROCK_COMPRESSIBILITY)


def at(table: np.ndarray, pressure: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.interp(pressure, WIDE_PRESSURES, table))
