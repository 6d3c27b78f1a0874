"""Run OPM Flow on a case, and judge the run."""

import importlib.util
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Literal

import numpy as np
import resfo

from raygcs.errors import InputError
from raygcs.physics.fluids import Fluids, fluids_at
from raygcs.records import Record
from raygcs.schema.case import Case, make_case
from raygcs.simulation import deck

MASS_TOLERANCE = 0.005
SECONDS_PER_CELL, LEAST_SECONDS = 0.5, 120  # the time limit, over 30 times a usual run


class Rejection(Record):
    """A run that must not be learnt from."""

    realisation: int
    reason: Literal["failed", "lost_mass", "pressure_limit"]
    detail: str


def require_flow() -> None:
    if importlib.util.find_spec("opm") is None:
        raise InputError(
            'OPM Flow is not installed. On Linux x86-64, run: pip install ".[simulate]" in the '
            "raygcs folder. The bundled sample needs no simulator."
        )


def run_flow(
    case: Case, fluids: Fluids | None = None, time_limit: float | None = None
) -> Case | Rejection:
    """The case with its outputs, or why there are none."""
    fluids = fluids or fluids_at(deck.TABLE_PRESSURES, float(case["temperature"]))
    time_limit = time_limit or LEAST_SECONDS + SECONDS_PER_CELL * int(case["active"].sum())

    def failed(detail: str) -> Rejection:
        return Rejection(realisation=case.realisation, reason="failed", detail=detail)

    with tempfile.TemporaryDirectory(prefix="raygcs-flow-") as folder:
        path = Path(folder, "CASE.DATA")
        path.write_text(deck.radial_deck(case, fluids))
        command = [
            sys.executable,
            "-P",
            str(Path(__file__).with_name("flow_process.py")),
            path.name,
        ]
        try:
            run = subprocess.run(
                command, cwd=folder, capture_output=True, errors="replace", timeout=time_limit
            )
        except subprocess.TimeoutExpired:
            return failed(f"Flow did not finish within {time_limit:g} s")
        if run.returncode:
            last_words = " ".join((run.stderr or run.stdout).split())[-300:]
            return failed(f"Flow exited with status {run.returncode}: {last_words}")
        summary, states = _read_summary(path), _read_arrays(path.with_suffix(".UNRST"))

    if len(states["PRESSURE"]) != len(case.grid.time) + 1:
        return failed(f"Flow stopped after {len(states['PRESSURE']) - 1} report times")
    if rejection := judge(case, summary):
        return rejection
    values = {**case.values, **_outputs(case, states, summary)}
    try:
        return make_case(case.grid, values, case.realisation, case.parameters, "Flow's output")
    except InputError as error:
        return failed(str(error))


def judge(case: Case, summary: dict[str, np.ndarray]) -> Rejection | None:
    """Flow reports success both when the well was throttled and when mass went missing."""
    injected, asked = summary["FGIT"], deck.standard_rate(case) * summary["TIME"]
    shortfall = np.max(1 - injected / asked)
    if summary["WBHP"].max() >= deck.WELL_PRESSURE_LIMIT - 1e-3 or shortfall > MASS_TOLERANCE:
        detail = f"held at {deck.WELL_PRESSURE_LIMIT:g} bar, up to {shortfall:.1%} short"
        return Rejection(realisation=case.realisation, reason="pressure_limit", detail=detail)
    error = np.abs(summary["FGIP"] / injected - 1)[_report_steps(case, summary)].max()
    if not error <= MASS_TOLERANCE:
        detail = f"CO2 in place differs from CO2 injected by {error:.2%}"
        return Rejection(realisation=case.realisation, reason="lost_mass", detail=detail)
    return None


def _outputs(
    case: Case, states: dict[str, list[np.ndarray]], summary: dict[str, np.ndarray]
) -> dict[str, np.ndarray]:
    def field(name: str) -> np.ndarray:
        values = np.zeros((len(states[name]), *case.grid.shape))
        values[:, case["active"]] = states[name]
        return values

    pressure, saturation = field("PRESSURE"), field("SGAS")[1:].clip(0, 1)
    co2 = field("RS")[1:].clip(min=0) * deck.CO2_STANDARD_DENSITY
    mass_fraction = co2 / (co2 + deck.WATER_STANDARD_DENSITY)
    return {
        "saturation": _rounded(saturation),
        "pressure_buildup": _rounded(pressure[1:] - pressure[0]),
        "dissolved": _rounded((1 - saturation) * field("OIL_DEN")[1:] * mass_fraction),
        "well_pressure": summary["WBHP"][_report_steps(case, summary)],
    }


def _rounded(values: np.ndarray) -> np.ndarray:
    """To 11 significant bits and to 2⁻¹⁴: the rest is solver noise, which does not compress."""
    fraction, exponent = np.frexp(np.round(values * 2**14) / 2**14)
    return np.asarray(np.ldexp(np.round(fraction * 2**11), exponent - 11) + 0.0)


def _report_steps(case: Case, summary: dict[str, np.ndarray]) -> np.ndarray:
    return np.asarray(np.abs(np.subtract.outer(case.grid.time, summary["TIME"])).argmin(axis=1))


def _read_summary(deck_path: Path) -> dict[str, np.ndarray]:
    """Each summary vector at every time step, not only the reported ones."""
    names = _read_arrays(deck_path.with_suffix(".SMSPEC"))["KEYWORDS"][0]
    steps = np.array(_read_arrays(deck_path.with_suffix(".UNSMRY"))["PARAMS"], dtype=float)
    return {name.decode().strip(): column for name, column in zip(names, steps.T, strict=True)}


def _read_arrays(path: Path) -> dict[str, list[np.ndarray]]:
    arrays = defaultdict(list)
    for keyword, array in resfo.read(path):
        arrays[keyword.strip()].append(np.asarray(array))
    return arrays
