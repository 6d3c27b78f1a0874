"""What became of one trial of a search."""

from collections.abc import Sequence
from typing import Any

from raygcs.errors import RunError
from raygcs.records import Record
from raygcs.training.runtime import VALIDATION_ERROR, Report


class Training(Record):
    """One that has ended."""

    reports: tuple[Report, ...]
    failure: str | None = None
    started: float  # Unix time
    ended: float


class Trial(Training):
    """It has a report for each rung that it reached."""

    number: int
    choice: dict[str, Any]
    metric: str = VALIDATION_ERROR  # that it is ranked by

    @property
    def name(self) -> str:
        return f"trial-{self.number:03}"

    @property
    def curve(self) -> dict[int, float]:
        return {report.step: report.metrics[self.metric] for report in self.reports}

    @property
    def error(self) -> float:
        return self.reports[-1].metrics[self.metric]

    @property
    def outcome(self) -> str:
        if self.failure:
            return "failed"
        return "completed" if self.reports[-1].progress == 1 else "stopped early"


def winner(trials: Sequence[Trial]) -> Trial:
    """The least validation error among the trials that ran longest. The loss plays no part."""
    if not (ranked := [trial for trial in trials if not trial.failure]):
        raise RunError(f"All {len(trials)} trials failed. The last: {trials[-1].failure}")
    return min(ranked, key=lambda trial: (-trial.reports[-1].step, trial.error))
