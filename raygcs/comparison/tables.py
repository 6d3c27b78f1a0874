"""A comparison's tables, for the page and as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import Rates
from raygcs.comparison.ranking import Standing, Verdict
from raygcs.evaluation import ERROR

SCORED = ("train", "validation", "test")
FORMULA = re.compile(r"(?![+-]?[\d.]+%?\Z)[=+\-@\t\r]")
Row = dict[str, Any]


@dataclass(frozen=True)
class Table:
    name: str
    rows: list[Row]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, self.columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows({key: _as_text(value) for key, value in row.items()} for row in self.rows)
        return text.getvalue()


def _as_text(value: Any) -> Any:
    """A spreadsheet would run text that begins as a formula does."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) else value


def ranking_table(verdict: Verdict) -> Table:
    rows = [{"model": each.title} | _summary(each) | _cost(each) for each in verdict.models]
    return Table(f"{verdict.target}_ranking", rows)


def scores_table(verdict: Verdict) -> Table:
    rows = [
        {"model": each.title, "split": split} | _mean_scores(each, split)
        for split in reversed(SCORED)
        for each in verdict.models
    ]
    return Table(f"{verdict.target}_scores", rows)


def losses_table(verdict: Verdict) -> Table:
    rows = [
        {"model": each.title, "lambda_r": each.loss[0], "lambda_z": each.loss[1]}
        | {"seeds": len(each.runs), "validation_error": each.errors("validation").mean()}
        | _mean_scores(each, "test")
        for each in verdict.losses
    ]
    return Table(f"{verdict.target}_losses", rows)


def pilots_table(pilots: Sequence[Outcome], rates: Rates) -> Table:
    rows: dict[tuple[str, str], Row] = {}
    tried = sorted({pilot.contender.learning_rate for pilot in pilots})
    blank = dict.fromkeys(f"error_at_{rate:g}" for rate in tried)
    for pilot in pilots:
        run = pilot.contender
        row = {"model": run.model, "target": run.target, "chosen": rates[run.model, run.target]}
        error = "diverged" if pilot.failure else pilot.error("validation")
        row = rows.setdefault((run.model, run.target), row | blank)
        row[f"error_at_{run.learning_rate:g}"] = error
    return Table("learning_rates", list(rows.values()))


def runs_table(outcomes: Sequence[Outcome]) -> Table:
    """Every run on every split."""
    rows = []
    for run in outcomes:
        settings = run.contender.model_dump(exclude={"pilot"})
        if run.failure:
            rows.append(settings | {"failure": run.failure})
        else:
            rows += [settings | {"split": split} | _scores(run, split) for split in SCORED]
    return Table("runs", rows)


def _scores(run: Outcome, split: str) -> Row:
    prefix = f"{run.contender.target}_"
    return {k.removeprefix(prefix): v for k, v in run.scores[split].items() if k != ERROR}


def _mean_scores(standing: Standing, split: str) -> Row:
    by_seed = [_scores(run, split) for run in standing.runs]
    return {measure: np.mean([seed[measure] for seed in by_seed]) for measure in by_seed[0]}


def _summary(standing: Standing) -> Row:
    return {
        "seeds": len(standing.runs),
        **({"diverged": standing.failures} if standing.failures else {}),
        "validation_error": standing.errors("validation").mean(),
        "test_error": standing.errors("test").mean(),
        "spread": standing.spread("test"),
        "learning_rate": standing.runs[0].contender.learning_rate,
    }


def _cost(standing: Standing) -> Row:
    costs = [run.cost for run in standing.runs if run.cost]
    ends = [run.reports[-1] for run in standing.runs]
    return {
        "parameters": costs[0].parameters,
        "steps": round(np.mean([end.step for end in ends])),
        "training_minutes": np.mean([end.metrics["seconds"] for end in ends]) / 60,
        "peak_mb": round(max(cost.training_bytes for cost in costs) / 1e6),
        "prediction_ms": 1000 * np.median([cost.prediction_seconds for cost in costs]),
    }
