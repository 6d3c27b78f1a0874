"""Some realisations again, in OPM Flow."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from raygcs.schema.case import Case
from raygcs.schema.retiming import at_days, retimed
from raygcs.simulation.flow import run_flow
from raygcs.simulation.rejection import Rejection
from raygcs.site.description import Risk
from raygcs.site.forecaster import are_reports
from raygcs.site.outcomes import Measurer, Meter, Outcomes, stacked
from raygcs.site.risks import Loads, worst


@dataclass(frozen=True)
class Verification:
    numbers: np.ndarray  # of the realisations that Flow finished
    riskiest: np.ndarray  # whether each was chosen as such
    outcomes: Outcomes
    rejected: list[Rejection]


def chosen(loads: Loads, reach: np.ndarray, count: int) -> tuple[list[int], list[int]]:
    """Half of them the riskiest, and the rest the first, which are as the others are."""
    order = np.argsort(-(worst(loads) if loads else reach), kind="stable").tolist()
    riskiest = order[: (count + 1) // 2]
    return riskiest, sorted(order[len(riskiest) :])[: count // 2]


def simulated(meter: Meter, case: Case) -> tuple[int, Outcomes] | Rejection:
    if not are_reports(case.grid, meter.days):
        case = retimed(case, at_days(case.grid, meter.days))
    if isinstance(run := run_flow(case), Rejection):
        return run
    return case.realisation, Measurer(run, meter).read(run.values)


def gathered(runs: Iterable[tuple[int, Outcomes] | Rejection], riskiest: list[int]) -> Verification:
    runs = list(runs)
    good = dict(sorted((run for run in runs if not isinstance(run, Rejection)), key=lambda r: r[0]))
    rejected = [run for run in runs if isinstance(run, Rejection)]
    return Verification(
        np.array(list(good), int),
        np.isin(list(good), riskiest),
        stacked(good.values()) if good else {},
        sorted(rejected, key=lambda run: run.realisation),
    )


def agreement(
    ours: np.ndarray, flows: np.ndarray, half_widths: np.ndarray | None
) -> dict[str, Any]:
    """Of one answer (realisation,)."""
    excess = (ours - flows) / np.maximum(np.abs(flows), 1e-3 * np.abs(flows).max() + 1e-9)
    return {
        "mean_excess": float(excess.mean()),
        "worst_excess": float(excess[np.abs(excess).argmax()]),
        "within_interval": None
        if half_widths is None
        else float(np.mean(abs(ours - flows) <= half_widths)),
    }


def verdicts(ours: Loads, flows: Mapping[Risk, np.ndarray]) -> dict[Risk, dict[str, int]]:
    return {
        risk: {
            "surrogate": int((loads > 1).sum()),
            "flow": int((flows[risk] > 1).sum()),
            "missed": int(((flows[risk] > 1) & (loads <= 1)).sum()),
        }
        for risk, loads in ours.items()
    }
