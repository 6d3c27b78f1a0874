"""The runs of a transfer study, scored, and the tables that they give."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from raygcs.comparison.tables import Row, Table
from raygcs.comparison.transfer_plan import ALONE, SECTIONS_ALONE, Arm
from raygcs.data.dataset import Dataset
from raygcs.evaluation.score import case_sums, named_scores, score
from raygcs.records import StoredRecord
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.trial import Training

BOXES, SECTIONS, EXPANDED, REDUCED = "3D→3D", "2D→2D", "2D→3D", "3D→2D"
RMSE = tuple(f"{name}_rmse" for name in TARGETS)
SHOWN = (*RMSE, *(f"{name}_r2" for name in TARGETS))


class Result(Training, StoredRecord):
    version: int = 1
    arm: Arm
    validation_rmse: float | None = None  # none if it diverged
    test: dict[str, dict[str, float]] = {}  # noqa: RUF012 (by route)


def route_scores(
    surrogate: Surrogate, boxes: Dataset, twins: Dataset
) -> dict[str, dict[str, float]]:
    """For each route that the surrogate serves."""
    if surrogate.grid.geometry == "section":
        return {SECTIONS: score(surrogate, twins)}
    found, sections = {BOXES: score(surrogate, boxes)}, surrogate.card.sections
    if not (sections and sections.served and sections.grid.matches(twins.grid)):
        return found
    found[SECTIONS] = score(surrogate, twins)
    for route, given, wanted in ((EXPANDED, twins, boxes), (REDUCED, boxes, twins)):
        if sections.crossed:
            answers = surrogate.predict_many(given, geometry=wanted.grid.geometry)
            sums = (case_sums(true, each[1]) for true, each in zip(wanted, answers, strict=True))
            found[route] = named_scores(TARGETS, sum(sums, np.zeros(())))
    return found


@dataclass(frozen=True)
class Findings:
    """Of one model: each seed of each strategy, at the rate that its pilots chose."""

    model: str
    results: Sequence[Result]
    few: int
    best: str  # the strategy of transfer that validated best

    def values(self, strategy: str, boxes: int, route: str, key: str) -> np.ndarray:
        """Each seed's test score."""
        own = (r for r in self.results if (r.arm.strategy, r.arm.boxes) == (strategy, boxes))
        return np.array([result.test[route][key] for result in own if route in result.test])

    def cut(self, strategy: str, key: str, route: str = BOXES) -> float | None:
        """The share by which it lowers the mean score of a network for that geometry alone."""
        own = (ALONE, self.few) if route == BOXES else (SECTIONS_ALONE, 0)
        ours, alone = self.values(strategy, self.few, route, key), self.values(*own, route, key)
        return float(1 - ours.mean() / alone.mean()) if ours.size and alone.size else None

    @property
    def counts(self) -> list[int]:
        return sorted({result.arm.boxes for result in self.results} - {0})

    def strategies_table(self) -> Table:
        """Table 3 of the paper, for each strategy."""
        rows = []
        for strategy, boxes in self._arms(lambda arm: arm.boxes in (0, self.few)):
            row: Row = {"strategy": strategy}
            for route in (BOXES, SECTIONS):
                for name, key in zip(("saturation", "build-up"), RMSE, strict=True):
                    if (values := self.values(strategy, boxes, route, key)).size:
                        cut = self.cut(strategy, key, route) if boxes else 0.0
                        row[f"{route[:2]} {name}"] = float(values.mean())
                        row[f"{route[:2]} {name} cut (%)"] = cut and 100 * cut
            rows.append(row)
        return Table(f"{self.model}_strategies", rows)

    def scores_table(self) -> Table:
        rows = []
        for strategy, boxes in self._arms(lambda _: True):
            for route in (BOXES, SECTIONS, EXPANDED, REDUCED):
                found = {key: self.values(strategy, boxes, route, key) for key in SHOWN}
                if seeds := len(found[RMSE[0]]):
                    row: Row = {
                        "strategy": strategy,
                        "boxes": boxes,
                        "route": route,
                        "seeds": seeds,
                    }
                    row |= {key: float(values.mean()) for key, values in found.items()}
                    rows.append(row | {f"{k}_range": float(np.ptp(found[k])) for k in RMSE})
        return Table(f"{self.model}_scores", rows)

    def _arms(self, wanted: Callable[[Arm], bool]) -> list[tuple[str, int]]:
        arms = (result.arm for result in self.results)
        return list(dict.fromkeys((arm.strategy, arm.boxes) for arm in arms if wanted(arm)))
