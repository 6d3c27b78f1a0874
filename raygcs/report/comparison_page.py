"""A comparison as one HTML file that needs no other, with its tables beside it as CSV."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from matplotlib.figure import Figure

from raygcs import __version__
from raygcs.comparison import tables
from raygcs.comparison.ledger import Ledger
from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import PILOT_SHARE, Plan
from raygcs.comparison.ranking import Verdict, best_rates
from raygcs.data.dataset import Dataset
from raygcs.files import write_text
from raygcs.metrics.heterogeneity import log_spread
from raygcs.report import case_study, comparison_charts
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.surrogate import Surrogate

PAGE, PICTURED, DOTS_PER_INCH = "report.html", 2, 90
SETTINGS = ("lambda_r", "lambda_z", "learning_rate", "chosen")  # columns that are exact
HEADINGS = {
    "lambda_r": "λr",
    "lambda_z": "λz",
    "relative_l2": "relative L2",
    "relative_l2_dr": "of horizontal slope",
    "relative_l2_dz": "of vertical slope",
    "rmse": "RMSE",
    "r2": "R²",
    "plume_r2": "plume R²",
    "mpe": "MPE",
    "mre": "MRE",
    "peak_mb": "peak memory (MB)",
    "training_minutes": "training (min)",
    "prediction_ms": "prediction (ms a case)",
}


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
    texts = {ledger.folder / f"{table.name}.csv": table.csv() for table in every if table.rows}
    page = _template().render(
        plan=plan,
        data=data,
        fields=fields,
        inputs={i: (case_study.controls(c), case_study.input_maps(c)) for i, c in cases.items()},
        rates=rates,
        runs=runs,
        outcomes=outcomes,
        devices=sorted({outcome.cost.device for outcome in outcomes if outcome.cost}),
        pilot_share=PILOT_SHARE,
        version=__version__,
    )
    texts = {ledger.folder / PAGE: page} | texts
    for path, text in texts.items():
        write_text(path, text)
    return list(texts)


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


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "png": _png,
        "csv": lambda table: _embedded("text/csv", table.csv().encode()),
        "cell": _cell,
        "heading": lambda column: HEADINGS.get(column, column.replace("_", " ")),
    }
    return environment.get_template("comparison.html")


def _png(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=DOTS_PER_INCH)
    return _embedded("image/png", image.getvalue())


def _embedded(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _cell(value: object, column: str = "") -> str:
    if isinstance(value, float):
        return f"{value:g}" if column in SETTINGS else f"{value:#.3g}".removesuffix(".")
    return f"{value:,}" if isinstance(value, int) else "–" if value is None else str(value)
