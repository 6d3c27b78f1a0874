"""Run OPM Flow on a case."""

import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path

from raygcs.data.eclipse.files import RunFiles
from raygcs.errors import InputError
from raygcs.physics.boundaries import surrounded
from raygcs.physics.fluids import TABLE_PRESSURES, Fluids, fluids_at
from raygcs.schema.case import Case, make_case
from raygcs.simulation.deck import deck
from raygcs.simulation.flow_results import FlowResults
from raygcs.simulation.rejection import Rejection, judge

SECONDS_PER_CELL, LEAST_SECONDS = 0.5, 120  # the time limit, over 30 times a usual run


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
    state = float(case["temperature"]), float(case.get("salinity", 0))
    fluids, domain = fluids or fluids_at(TABLE_PRESSURES, *state), surrounded(case)
    time_limit = time_limit or LEAST_SECONDS + SECONDS_PER_CELL * int(case["active"].sum())

    def failed(detail: str) -> Rejection:
        return Rejection(realisation=case.realisation, reason="failed", detail=detail)

    try:
        with tempfile.TemporaryDirectory(prefix="raygcs-flow-") as folder:
            path = Path(folder, "CASE.DATA")
            path.write_text(deck(domain, fluids))
            if trouble := run_deck(path, time_limit):
                return failed(trouble)
            results = FlowResults(domain, RunFiles.beside(path))
        if rejection := judge(case, results.summary, results.initial_gas):
            return rejection
        values = {**case.values, **results.outputs(case)}
        return make_case(case.grid, values, case.realisation, case.parameters, "Flow's output")
    except InputError as error:
        return failed(str(error))


def run_deck(path: Path, time_limit: float) -> str | None:
    """What went wrong, if anything. The results are written beside the deck."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("flow_process.py")), path.name]
    try:
        run = subprocess.run(
            command, cwd=path.parent, capture_output=True, errors="replace", timeout=time_limit
        )
    except subprocess.TimeoutExpired:
        return f"Flow did not finish within {time_limit:g} s"
    last_words = " ".join((run.stderr or run.stdout).split())[-300:]
    return f"Flow exited with status {run.returncode}: {last_words}" if run.returncode else None
