"""A deck's tables of fluids and of rock curves."""

import numpy as np

from raygcs.data.eclipse.units import CO2_STANDARD_DENSITY
from raygcs.physics import rock
from raygcs.physics.fluids import Fluids
from raygcs.schema.case import Case
from raygcs.simulation.deck_text import keyword

WATER_STANDARD_DENSITY = 999.0  # kg/sm³


def saturated_ratios(fluids: Fluids) -> np.ndarray:
    """sm³ of CO2 in one of brine. The first is CO2-free, and Flow needs the others to rise."""
    rising = np.maximum.accumulate(fluids.solubility) * (1 + 1e-5 * np.arange(len(fluids.pressure)))
    return np.r_[0, rising[1:]] * WATER_STANDARD_DENSITY / CO2_STANDARD_DENSITY


def fluid_tables(fluids: Fluids, initial_pressure: float) -> str:
    pressure, ratio = fluids.pressure, saturated_ratios(fluids)
    gas = [pressure, CO2_STANDARD_DENSITY / fluids.co2_density, fluids.co2_viscosity]
    swelling = ratio * CO2_STANDARD_DENSITY * fluids.dissolved_volume
    volume = WATER_STANDARD_DENSITY / fluids.water_density
    viscosity = np.interp(initial_pressure, pressure, fluids.water_viscosity)
    records = []
    for i in range(len(pressure) - 1):
        # CO2-free brine gets every node, so that Flow agrees that the initial state is at rest.
        nodes = np.unique([*range(i, len(pressure), 6 if i else 1), len(pressure) - 1])
        branch = [(pressure[j], volume[j] + swelling[i], viscosity) for j in nodes]
        records.append([ratio[i], *np.ravel(branch)])
    return "\n".join(
        [
            keyword("DENSITY", [WATER_STANDARD_DENSITY] * 2 + [CO2_STANDARD_DENSITY]),
            keyword("PVTW", [200, 1, 4e-5, 0.5, 0]),
            keyword("PVDG", np.column_stack(gas)),
            keyword("PVTO", *records, []),
        ]
    )


class RockTables:
    """One for each pair of entry pressure and initial gas; as many again for returning brine."""

    def __init__(self, case: Case) -> None:
        fields = (
            case.get(name, 0) * case["active"] for name in ("entry_pressure", "initial_saturation")
        )
        pairs = np.stack(list(fields), axis=-1).reshape(-1, 2)
        kinds, region = np.unique(pairs, axis=0, return_inverse=True)
        self.drainage = region.reshape(case.grid.shape) + 1
        self.imbibition = self.drainage + len(kinds)
        self.traps = float(case.get("sgr", 0)) > 0
        self._tables = [_table(case, entry, initial) for entry, initial in kinds]
        if self.traps:
            fullest = 1 - float(case["swi"])
            self._tables += [
                _table(case, entry, float(rock.residual_saturation(case, fullest, initial)))
                for entry, initial in kinds
            ]

    def __len__(self) -> int:
        return len(self._tables)

    def __str__(self) -> str:
        unused_water = [[0, 0, 1, 0, 1, 1, 0, 0]] * len(self)
        killough = "\nEHYSTR\n0.1 2 1.0 0.1 KR /" * self.traps
        return f"{keyword('SWOF', *unused_water)}\n{keyword('SGOF', *self._tables)}{killough}"


def _table(case: Case, entry: float, immobile: float) -> np.ndarray:
    mobile = np.linspace(immobile, 1 - float(case["swi"]), rock.CURVE_POINTS)
    saturation = np.unique(np.r_[0, mobile])
    flows = rock.relative_permeabilities(case, saturation, float(immobile))
    return np.column_stack([saturation, *flows, rock.capillary_pressure(case, saturation, entry)])
