"""What Flow wrote for one of our decks, as a case's outputs."""

import numpy as np

from raygcs.data.eclipse.files import Arrays, RunFiles
from raygcs.data.eclipse.units import CO2_STANDARD_DENSITY, MT_PER_SM3
from raygcs.errors import InputError
from raygcs.physics.boundaries import Surrounded
from raygcs.physics.rock import pore_volumes_at
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.simulation.deck_schedule import well_name
from raygcs.simulation.deck_tables import WATER_STANDARD_DENSITY
from raygcs.simulation.rejection import nearest

STATE = ("PRESSURE", "SGAS", "RS", "OIL_DEN", "GAS_DEN")


def output_names(case: Case) -> tuple[str, ...]:
    limited, bounded = "pressure_limit" in case, "open_east" in case
    always = ("saturation", "pressure_buildup", "dissolved", "well_pressure")
    return (*always, *["achieved_rate"] * limited, *["escaped"] * bounded)


class FlowResults:
    """Fields are (time, *space) on the cells inside, with the initial state first."""

    def __init__(self, domain: Surrounded, files: RunFiles) -> None:
        case, reports = domain.case, list(files.reports(STATE))
        days = np.array([report["DAY"] for report in reports])
        if days[-1] < case.grid.time[-1] * (1 - 1e-5):
            raise InputError(f"Flow stopped on day {days[-1]:g}")
        kept = [reports[at] for at in nearest((0, *case.grid.time), days)]

        def field(name: str) -> np.ndarray:
            values = np.zeros((len(kept), *case.grid.shape))
            values[:, case["active"]] = [report[name] for report in kept]
            return values

        pressure, saturation = field("PRESSURE"), field("SGAS").clip(0, 1)
        co2 = field("RS").clip(min=0) * CO2_STANDARD_DENSITY
        dissolved = (1 - saturation) * field("OIL_DEN") * co2 / (co2 + WATER_STANDARD_DENSITY)
        held = saturation[0] * field("GAS_DEN")[0] + dissolved[0]
        self.initial_gas = (pore_volumes_at(case, pressure[0]) * held).sum() / CO2_STANDARD_DENSITY
        self.summary = files.summary()
        self._pressure, self._saturation, self._dissolved = (
            values[:, *domain.inside] for values in (pressure, saturation, dissolved)
        )

    def outputs(self, case: Case) -> Arrays:
        reports, pressure = nearest(case.grid.time, self.summary["TIME"]), self._pressure

        def by_well(vector: str) -> np.ndarray:
            names = (f"{vector}:{well_name(well)}" for well in range(wells.count(case)))
            idle = 0 * self.summary["TIME"]
            return np.column_stack([self.summary.get(name, idle)[reports] for name in names])

        years = np.diff(case.grid.time, prepend=0)[:, None] / DAYS_PER_YEAR
        rates = np.diff(by_well("WGIT") * MT_PER_SM3, axis=0, prepend=0) / years
        bottom_hole = wells.with_shut_in_pressure(case, by_well("WBHP"), pressure[1:])
        found = {
            "saturation": rounded(self._saturation[1:]),
            "pressure_buildup": rounded(pressure[1:] - pressure[0]),
            "dissolved": rounded(self._dissolved[1:]),
            "well_pressure": wells.as_stored(case, bottom_hole),
            "achieved_rate": wells.as_stored(case, rates),
            "escaped": self.summary["RGIP"][reports].clip(min=0) * MT_PER_SM3,
        }
        return {name: found[name] for name in output_names(case)}


def rounded(values: np.ndarray) -> np.ndarray:
    """To 11 significant bits and to 2⁻¹⁴: the rest is solver noise, which does not compress."""
    return significant(np.round(values * 2**14) / 2**14)


def significant(values: np.ndarray) -> np.ndarray:
    fraction, exponent = np.frexp(values)
    return np.asarray(np.ldexp(np.round(fraction * 2**11), exponent - 11) + 0.0)
