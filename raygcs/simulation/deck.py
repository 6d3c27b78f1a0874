"""A radial case as an input deck for OPM Flow's black-oil simulator.

Water is the deck's OIL phase, so that CO2 can dissolve in it; its WATER phase stays empty.
The grid is a Cartesian slice whose volumes and transmissibilities are replaced by the rings'.
Only numbers are written, never a user's text.
"""

import numpy as np
from numpy.typing import ArrayLike

from raygcs.physics import rock
from raygcs.physics.fluids import Fluids
from raygcs.physics.radial_flow import conductances
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR

WATER_STANDARD_DENSITY, CO2_STANDARD_DENSITY = 999.0, 1.868  # kg/sm³
WELL_PRESSURE_LIMIT = 600.0  # bar
DARCY = 0.00852702  # mD·m to the deck's cP·m³/(day·bar)
TOP_DEPTH = 1000.0  # m; only differences of depth matter
CURVE_POINTS = 21

# Dense where CO2's density turns sharply, near its critical point.
TABLE_PRESSURES = np.r_[20.0, 50, 75, 90:140:5, 140:200:10, 200:401:20, 450:801:50]


def standard_rate(case: Case) -> float:
    """The injection rate in sm³ a day."""
    return float(case["rate"]) * 1e9 / DAYS_PER_YEAR / CO2_STANDARD_DENSITY


def radial_deck(case: Case, fluids: Fluids) -> str:
    rows, rings = case.rows, case.grid.shape[1]
    z_edges, r_edges = case.grid.edges
    links, pressure = conductances(case), float(case["initial_pressure"])
    completions = "\n".join(
        f"INJ 1 1 {row + 1} {row + 1} OPEN 1* {DARCY * links.well[row]:.7g} {2 * r_edges[0]:g} /"
        for row in np.flatnonzero(links.well)
    )
    above, below = TOP_DEPTH - 500, TOP_DEPTH + z_edges[-1] + 500
    return f"""RUNSPEC
DIMENS
{rings} 1 {rows} /
OIL
WATER
GAS
DISGAS
METRIC
TABDIMS
1 1 50 {len(fluids.pressure) + 1} 1 {len(fluids.pressure) + 1} /
EQLDIMS
/
WELLDIMS
1 {rows} 1 1 /
START
1 JAN 2000 /
UNIFOUT
GRID
{_array("DXV", np.diff(r_edges))}
{_array("DYV", [1])}
{_array("DZ", np.repeat(np.diff(z_edges)[:rows], rings))}
{_array("TOPS", np.full(rings, TOP_DEPTH))}
{_array("PORO", case["porosity"][:rows])}
{_array("PERMX", case["perm_h"][:rows])}
{_array("PERMY", case["perm_h"][:rows])}
{_array("PERMZ", case["perm_v"][:rows])}
EDIT
{_array("PORV", (case["porosity"] * case.grid.volumes)[:rows])}
{_array("TRANX", DARCY * links.outward[:rows])}
{_array("TRANZ", DARCY * links.downward[:rows])}
PROPS
{_array("ROCK", [pressure, rock.ROCK_COMPRESSIBILITY])}
{_fluid_tables(fluids, pressure)}
{_rock_tables(float(case["swi"]), float(case["vg_lambda"]))}
SOLUTION
EQUIL
{TOP_DEPTH} {pressure:.9g} {below} 0 {above} 0 1 0 0 /
{_array("RSVD", [above, 0, below, 0])}
RPTRST
BASIC=2 DEN /
SUMMARY
FGIT
FGIP
WBHP
/
SCHEDULE
WELSPECS
INJ G 1 1 1* GAS 1* STD SHUT NO /
/
COMPDAT
{completions}
/
WCONINJE
INJ GAS OPEN RATE {standard_rate(case):.9g} 1* {WELL_PRESSURE_LIMIT} /
/
{_array("TSTEP", np.diff(case.grid.time, prepend=0))}
END
"""


def _fluid_tables(fluids: Fluids, initial_pressure: float) -> str:
    pressure = fluids.pressure
    gas = np.column_stack(
        [pressure, CO2_STANDARD_DENSITY / fluids.co2_density, fluids.co2_viscosity]
    )
    # The first record is CO2-free water. Flow needs the dissolved ratio to rise with pressure.
    dissolved = np.maximum.accumulate(fluids.solubility) * (1 + 1e-5 * np.arange(len(pressure)))
    dissolved[0] = 0
    ratio = dissolved * WATER_STANDARD_DENSITY / CO2_STANDARD_DENSITY
    swelling = dissolved * WATER_STANDARD_DENSITY * fluids.dissolved_volume
    volume = WATER_STANDARD_DENSITY / fluids.water_density
    viscosity = np.interp(initial_pressure, pressure, fluids.water_viscosity)
    records = []
    for i in range(len(pressure) - 1):
        nodes = np.unique([*range(i, len(pressure), 6), len(pressure) - 1])
        branch = [(pressure[j], volume[j] + swelling[i], viscosity) for j in nodes]
        records.append(_numbers([ratio[i], *np.ravel(branch)]))
    return "\n".join(
        [
            _array("DENSITY", [WATER_STANDARD_DENSITY] * 2 + [CO2_STANDARD_DENSITY]),
            _array("PVTW", [200, 1, 4e-5, 0.5, 0]),
            _array("PVDG", gas),
            *("PVTO", *records, "/"),
        ]
    )


def _rock_tables(swi: float, vg_lambda: float) -> str:
    effective = np.linspace(1, 0, CURVE_POINTS)
    curves = [
        (1 - effective) * (1 - swi),
        rock.co2_relative_permeability(effective),
        rock.water_relative_permeability(effective),
        rock.capillary_pressure(effective, vg_lambda),
    ]
    return f"{_array('SWOF', [0, 0, 1, 0, 1, 1, 0, 0])}\n{_array('SGOF', np.column_stack(curves))}"


def _array(keyword: str, values: ArrayLike) -> str:
    return f"{keyword}\n{_numbers(values)}"


def _numbers(values: ArrayLike) -> str:
    words = [f"{value:.9g}" for value in np.ravel(values).tolist()]
    return "\n".join(" ".join(words[i : i + 6]) for i in range(0, len(words), 6)) + " /"
