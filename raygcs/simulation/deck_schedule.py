"""A deck's wells and time steps."""

from itertools import pairwise

import numpy as np

from raygcs.data.eclipse.units import MT_PER_SM3
from raygcs.physics.conductance import DARCY, to_well
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.radial_grid import WELL_RADIUS
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.simulation.deck_text import keyword

UNSTATED_LIMIT = 600.0  # bar


def well_name(well: int) -> str:
    return f"W{well + 1}"


def schedule(case: Case) -> str:
    as_box = (case.grid.shape[0], -1, case.grid.shape[-1])
    links, numbers = DARCY * to_well(case).reshape(as_box), wells.numbers(case).reshape(as_box)
    heads: dict[int, str] = {}
    completions = []
    for z, y, x in np.argwhere(links).tolist():
        well, column = numbers[z, y, x] - 1, f"{x + 1} {y + 1}"
        heads[well] = f"{well_name(well)} G {column} 1* GAS 1* STD SHUT NO /"  # no crossflow
        completions.append(
            f"{well_name(well)} {column} {z + 1} {z + 1} OPEN 1* {links[z, y, x]:.7g} "
            f"{2 * WELL_RADIUS:g} /"
        )
    lines = ["WELSPECS", *heads.values(), "/", "COMPDAT", *completions, "/"]
    return "\n".join(lines + _steps(case, list(heads)))


def _steps(case: Case, drilled: list[int]) -> list[str]:
    shut_in, daily = wells.shut_in_day(case), wells.open_rates(case) / MT_PER_SM3 / DAYS_PER_YEAR
    limits = np.broadcast_to(case.get("pressure_limit", UNSTATED_LIMIT), wells.count(case))
    ends = np.unique(np.r_[0, case.grid.time, shut_in])
    lines, before = [], None
    for start, end in pairwise(ends):
        rates = daily[np.searchsorted(case.grid.time, end)] * (start < shut_in)
        controls = [
            f"{well_name(i)} GAS {'OPEN' if rates[i] else 'SHUT'} RATE {rates[i]:.9g} 1* "
            f"{limits[i]:.9g} /"
            for i in drilled
        ]
        if controls != before:
            lines += ["WCONINJE", *controls, "/"]
        lines.append(keyword("TSTEP", [end - start]))
        before = controls
    return lines
