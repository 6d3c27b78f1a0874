"""Whether a finished run can be learnt from."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from raygcs.data.eclipse.files import Arrays
from raygcs.data.eclipse.units import MT_PER_SM3
from raygcs.records import Record
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.simulation.deck_schedule import UNSTATED_LIMIT, well_name

MASS_TOLERANCE = 0.005


class Rejection(Record):
    realisation: int
    reason: Literal["failed", "lost_mass", "pressure_limit"]
    detail: str


def nearest(days: Sequence[float], among: np.ndarray) -> np.ndarray:
    return np.asarray(np.abs(np.subtract.outer(days, among)).argmin(axis=1))


def judge(case: Case, summary: Arrays, initial_gas: float = 0) -> Rejection | None:
    """Flow reports success both when a well was throttled and when mass went missing.

    A case that states its pressure limit may reach it. `initial_gas` is in sm³.
    """
    reports = nearest(case.grid.time, summary["TIME"])
    injected = summary["FGIT"][reports]
    if "pressure_limit" not in case:
        asked = np.cumsum(wells.requested_mass(case).sum(axis=1)) / MT_PER_SM3
        shortfall = np.max(1 - injected / asked)
        peak = max(summary[f"WBHP:{well_name(well)}"].max() for well in wells.top_cells(case))
        if peak >= UNSTATED_LIMIT - 1e-3 or shortfall > MASS_TOLERANCE:
            detail = f"held at {UNSTATED_LIMIT:g} bar, up to {shortfall:.1%} short"
            return Rejection(realisation=case.realisation, reason="pressure_limit", detail=detail)
    with np.errstate(divide="ignore", invalid="ignore"):
        error = np.abs((summary["FGIP"][reports] - initial_gas) / injected - 1).max()
    if not error <= MASS_TOLERANCE:
        detail = f"CO2 in place differs from CO2 injected by {error:.2%}"
        return Rejection(realisation=case.realisation, reason="lost_mass", detail=detail)
    return None
