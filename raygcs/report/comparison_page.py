"""The report of a comparison of models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from raygcs.comparison import tables
from raygcs.comparison.ledger import Ledger
from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import PILOT_SHARE, Plan
from raygcs.comparison.ranking import Verdict, best_rates
from raygcs.data.dataset import Dataset
from raygcs.metrics.heterogeneity import log_spread
from raygcs.report import case_study, comparison_charts
from raygcs.report.page import write_page
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.surrogate import Surrogate

PICTURED = 2


def write_report(
    plan: Plan,
    ledger: Ledger,
    data: Dataset,
    pictured: Sequence[int] | None,
    pilots: Sequence[Outcome],
    outcomes: Sequence[Outcome],
    verdicts: Sequence[Verdict],
) -> list[Path]:
    """The page's path, then the tables'."""
    test = data.split("test")
    rows, spreads = _survey(test)
    # A thin reservoir shows little, and has no vertical spectrum.
    positions = pictured or np.flatnonzero(rows >= np.median(rows))[:PICTURED].tolist()
    cases = {position: test[position] for position in positions}
    fields = [_field(verdict, ledger, cases, spreads) for verdict in verdicts]
    rates, runs = tables.pilots_table(pilots, best_rates(pilots)), tables.runs_table(outcomes)

    every = [*(table for field in fields for table in field["tables"].values()), rates, runs]
    return write_page(
        ledger.folder,
        "comparison.html",
        every,
        plan=plan,
        data=data,
        fields=fields,
        inputs={i: (case_study.controls(c), case_study.input_maps(c)) for i, c in cases.items()},
        rates=rates,
        runs=runs,
        outcomes=outcomes,
        devices=sorted({outcome.cost.device for outcome in outcomes if outcome.cost}),
        pilot_share=PILOT_SHARE,
    )


def _survey(test: Dataset) -> tuple[np.ndarray, dict[str, list[float]]]:
    """Each case's rows, and the spread of each of its permeabilities."""
    rows = []
    spreads: dict[str, list[float]] = {"perm_h": [], "perm_v": []}
    for case in test.with_outputs([]):
        rows.append(case.rows)
        for name, values in spreads.items():
            values.append(log_spread(case[name], case["active"]))
    return np.array(rows), spreads


def _field(
    verdict: Verdict, ledger: Ledger, cases: dict[int, Case], spreads: dict[str, list[float]]
) -> dict[str, Any]:
    target = verdict.target
    predictions: dict[int, list[case_study.Prediction]] = {position: [] for position in cases}
    for standing in verdict.models:
        surrogate = Surrogate.load(ledger.surrogate_folder(standing.runs[0].contender))
        colour = comparison_charts.colour(standing.model)
        for position, (_, found) in zip(cases, surrogate.predict_many(cases.values()), strict=True):
            predictions[position].append(
                case_study.Prediction(standing.title, colour, found[target])
            )
    return {
        "verdict": verdict,
        "variable": VARIABLES[target],
        "tables": {
            "ranking": tables.ranking_table(verdict),
            "scores": tables.scores_table(verdict),
            "losses": tables.losses_table(verdict),
        },
        "seeds": comparison_charts.seeds_and_curves(verdict),
        "sweep": comparison_charts.loss_sweep(verdict) if verdict.losses else None,
        "heterogeneity": comparison_charts.heterogeneity(verdict, spreads),
        "cases": {
            position: (
                case_study.fields_and_parity(case, target, predictions[position]),
                case_study.spectra(case, target, predictions[position]),
            )
            for position, case in cases.items()
        },
    }
