"""A case of any geometry as an input deck for OPM Flow's black-oil simulator.

Brine is the deck's OIL phase, so that CO2 can dissolve in it; its WATER phase stays empty.
The grid is a Cartesian block whose volumes and transmissibilities are replaced by the case's.
Only numbers are written, never a user's text.
"""

import numpy as np

from raygcs.physics import rock
from raygcs.physics.boundaries import Surrounded
from raygcs.physics.conductance import DARCY, to_next_cell
from raygcs.physics.fluids import Fluids
from raygcs.physics.initial_state import initial_pressure
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.simulation.deck_schedule import schedule
from raygcs.simulation.deck_tables import RockTables, fluid_tables, saturated_ratios
from raygcs.simulation.deck_text import keyword

DATUM_DEPTH = 10_000.0  # m; only differences of depth matter
HYSTERESIS = "SATOPTS\nHYSTER /"
TRANSMISSIBILITIES = {"z": "TRANZ", "y": "TRANY", "x": "TRANX", "r": "TRANX"}


def deck(domain: Surrounded, fluids: Fluids) -> str:
    case, tables = domain.case, RockTables(domain.case)
    grid, rows, nodes = case.grid, case.rows, len(fluids.pressure) + 1
    dz, *across, dx = (np.diff(edges) for edges in grid.edges)
    dy = across[0] if across else [grid.width]
    pressure = initial_pressure(domain)
    gas = np.broadcast_to(case.get("initial_saturation", 0), grid.shape)
    dissolved = np.interp(pressure, fluids.pressure, saturated_ratios(fluids)) * (gas > 0)

    def fields(**named: np.ndarray) -> str:
        return "\n".join(keyword(name, values[:rows]) for name, values in named.items())

    links = {TRANSMISSIBILITIES[a]: DARCY * to_next_cell(case, i) for i, a in enumerate(grid.axes)}
    return f"""RUNSPEC
{keyword("DIMENS", [len(dx), len(dy), rows])}
OIL
WATER
GAS
DISGAS
METRIC
{HYSTERESIS * tables.traps}
{keyword("TABDIMS", [len(tables), 1, 50, nodes, 2, nodes])}
{keyword("WELLDIMS", [wells.count(case), case["perforation"].sum(), 1, wells.count(case)])}
START
1 JAN 2000 /
UNIFOUT
GRID
{keyword("DXV", dx)}
{keyword("DYV", dy)}
{keyword("DZV", dz[:rows])}
{keyword("DEPTHZ", DATUM_DEPTH + _top_corners(case))}
{fields(PORO=case["porosity"], PERMX=case["perm_h"], PERMZ=case["perm_v"])}
{fields(PERMY=case.get("perm_y", case["perm_h"]))}
EDIT
{fields(PORV=case.pore_volumes, **links)}
PROPS
{keyword("ROCK", [float(case["initial_pressure"]), rock.ROCK_COMPRESSIBILITY])}
{fluid_tables(fluids, float(case["initial_pressure"]))}
{tables}
REGIONS
{fields(FIPNUM=domain.outer + 1, SATNUM=tables.drainage)}
{fields(IMBNUM=tables.imbibition) if tables.traps else ""}
SOLUTION
{fields(PRESSURE=pressure, SWAT=0 * gas, SGAS=gas, RS=dissolved)}
RPTRST
BASIC=2 DEN /
SUMMARY
FGIT
FGIP
RGIP
2 /
WGIT
/
WBHP
/
SCHEDULE
{schedule(case)}
END
"""


def _top_corners(case: Case) -> np.ndarray:
    """Depths whose means are exactly the cells', since Flow ignores DEPTH. Rows are parallel."""
    tops = (case.depths[0] - np.diff(case.grid.edges[0])[0] / 2).reshape(-1, case.grid.shape[-1])
    for _ in range(2):
        corners = [tops[0]]
        for line in tops:
            corners.append(2 * line - corners[-1])
        tops = np.array(corners).T
    return tops
