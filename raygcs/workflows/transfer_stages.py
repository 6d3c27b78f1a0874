"""The stages of `transfer-study`. Each run is saved as it ends, so the same command resumes."""

import math
from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from raygcs import progress
from raygcs.cluster.session import connected
from raygcs.cluster.side_by_side import train_side_by_side
from raygcs.comparison.ledger import held_on_terms
from raygcs.comparison.transfer_plan import ALONE, SECTIONS_ALONE, Arm, Plan, Terms, transfers
from raygcs.comparison.transfer_results import BOXES, RMSE, Findings, Result, route_scores
from raygcs.data.dataset import Dataset
from raygcs.files import write_text
from raygcs.report.transfer_page import write_report
from raygcs.tracking.run import Run
from raygcs.training.sections import offered_sections
from raygcs.training.task import Task

VALIDATED = range(50, 2**62, 50)  # steps; an epoch of a few boxes is too short to pay for it


def run_study(
    folder: Path, terms: Terms, plan: Plan, boxes: Dataset, sections: Dataset | None
) -> dict[str, Any]:
    offered = offered_sections(boxes, sections)
    with held_on_terms(folder, terms), connected(), Run.create(folder.name, boxes).running() as run:
        study = _Study(folder, terms, plan, boxes, sections, run)
        findings = [study.findings(model) for model in plan.models]
        sizes = boxes.split_sizes
        description = (
            f"The boxes have {boxes.grid}; {sizes['validation']} validate and {sizes['test']} "
            f"test. There are {len(offered or ()):,} sections to learn from."
        )
        page, *tables = write_report(folder, terms, plan, findings, description)
        for path in (page, *tables):
            run.client.log_artifact(run.id, str(path))
    cuts = {
        each.model: {"strategy": each.best} | {f"{k}_cut": each.cut(each.best, k) for k in RMSE}
        for each in findings
    }
    return {"report": str(page), "run_id": run.id, "results": cuts}


class _Study:
    def __init__(
        self,
        folder: Path,
        terms: Terms,
        plan: Plan,
        boxes: Dataset,
        sections: Dataset | None,
        run: Run,
    ) -> None:
        self._folder, self._terms, self._plan, self._run = folder, terms, plan, run
        self._boxes, self._sections = boxes, sections

    def findings(self, model: str) -> Findings:
        """Pilots choose each strategy's rate, and are its first seed."""
        plan = self._plan
        counts = dict.fromkeys(plan.strategies_of(model), plan.few) | {SECTIONS_ALONE: 0}

        def arm(strategy: str, boxes: int, seed: int, rate: float) -> Arm:
            return Arm(model=model, strategy=strategy, boxes=boxes, seed=seed, learning_rate=rate)

        def at_their_rates(kinds: Iterable[tuple[str, int]]) -> list[Arm]:
            pairs = product(kinds, range(plan.seeds))
            return [arm(name, boxes, seed, rates[name]) for (name, boxes), seed in pairs]

        tried = product(counts.items(), plan.learning_rates)
        pilots = self._results("Piloting", [arm(*kind, 0, rate) for kind, rate in tried])
        worst_first = sorted(pilots, key=_shortfall, reverse=True)
        rates = {each.arm.strategy: each.arm.learning_rate for each in worst_first}
        compared = self._results("Comparing strategies", at_their_rates(counts.items()))
        best = min(
            filter(transfers, plan.strategies_of(model)),
            key=lambda name: sum(_shortfall(r) for r in compared if r.arm.strategy == name),
        )
        others = product((ALONE, best), (count for count in plan.counts if count != plan.few))
        curves = self._results("Learning curves", at_their_rates(others))
        return Findings(model, compared + curves, plan.few, best)

    def _results(self, title: str, arms: Sequence[Arm]) -> list[Result]:
        waiting = [arm for arm in arms if not self._path(arm).exists()]
        tasks, test = list(map(self._task, waiting)), self._boxes.split("test")
        assert test.sections
        trained = progress.counted(title, train_side_by_side(tasks, VALIDATED), len(tasks))
        for place, training, surrogate in trained:
            arm, task, scores = waiting[place], tasks[place], dict[str, Any]()
            if surrogate:
                scores["validation_rmse"] = surrogate.card.scores["validation"]["rmse"]
                scores["test"] = route_scores(surrogate, test, test.sections)
            result = Result(arm=arm, **dict(training), **scores)
            write_text(self._path(arm), result.model_dump_json())
            tags = {"strategy": arm.strategy, "boxes": str(arm.boxes)}
            with self._run.child(arm.name, tags, training, task.config, task.train) as child:
                child.log_scores("test", result.test.get(BOXES, {}))
        return [Result.read(self._path(arm)) for arm in arms]

    def _task(self, arm: Arm) -> Task:
        config, boxes = self._terms.config(arm), self._boxes
        if arm.strategy == SECTIONS_ALONE:
            return Task.prepare(config, boxes.sections or boxes)
        trains = np.array(boxes.splits) == "train"
        drawn = np.random.default_rng(arm.seed).permutation(np.flatnonzero(trains))[: arm.boxes]
        chosen = boxes.subset(np.union1d(drawn, np.flatnonzero(~trains)))
        return Task.prepare(config, chosen, self._sections)

    def _path(self, arm: Arm) -> Path:
        return self._folder / "runs" / f"{arm.name}.json"


def _shortfall(result: Result) -> float:
    return math.inf if result.validation_rmse is None else result.validation_rmse
