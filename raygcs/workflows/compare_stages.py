"""The stages of `compare`. Each is safe to repeat after an interruption."""

from collections.abc import Sequence
from typing import Any

from raygcs import progress
from raygcs.cluster.contest import run_contenders
from raygcs.cluster.resources import Share, one_device
from raygcs.cluster.session import connected
from raygcs.comparison.ledger import Ledger
from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import Contender, Plan
from raygcs.comparison.ranking import Verdict, best_rates, verdict
from raygcs.data.dataset import Dataset
from raygcs.report.comparison_page import write_report
from raygcs.tracking.run import Run
from raygcs.training.task import Task


def run_comparison(
    plan: Plan,
    ledger: Ledger,
    data: Dataset,
    pictured: Sequence[int] | None,
    cpus: float,
    gpus: float | None,
) -> dict[str, Any]:
    config = plan.terms.config(plan.models[0], plan.targets[0])
    task = Task.prepare(config.model_copy(update={"targets": plan.targets}), data)
    with connected():
        share = one_device(cpus, gpus)
        run = (ledger.run_id and Run.find(ledger.run_id)) or Run.create(ledger.folder.name, data)
        with run.running():
            ledger.begin(run.id)
            run.log_json("plan", plan.model_dump(mode="json"))

            contest = _Contest(plan, ledger, run, task, data.split("test"), share)
            pilots = contest.outcomes("Piloting", plan.pilots())
            for _ in range(plan.terms.widenings):
                further = plan.pilots_beyond([p.contender for p in pilots], best_rates(pilots))
                pilots += contest.outcomes("Piloting further", further)
            outcomes = contest.outcomes("Training", plan.contenders(best_rates(pilots)))
            verdicts = [verdict(plan, target, outcomes) for target in plan.targets]
            page, *tables = write_report(plan, ledger, data, pictured, pilots, outcomes, verdicts)
            for path in (page, *tables):
                run.client.log_artifact(run.id, str(path))
    return {
        "report": str(page),
        "data": str(data.folder),
        "run_id": run.id,
        "runs": len(outcomes),
        "pilots": len(pilots),
        "failed": sum(bool(outcome.failure) for outcome in outcomes),
        "recommendations": {each.target: _described(each, ledger) for each in verdicts},
    }


class _Contest:
    def __init__(
        self, plan: Plan, ledger: Ledger, run: Run, task: Task, test: Dataset, share: Share
    ) -> None:
        self._plan, self._ledger, self._run = plan, ledger, run
        self._task, self._test, self._share = task, test, share
        self._logged = run.logged_children()

    def outcomes(self, title: str, contenders: Sequence[Contender]) -> list[Outcome]:
        """In the order given. Only those that the ledger lacks are run."""
        found = {each: outcome for each in contenders if (outcome := self._ledger.find(each))}
        for outcome in found.values():
            self._log(outcome)
        if work := [(each, self._task_of(each)) for each in contenders if each not in found]:
            with progress.stage(title, len(contenders)) as update:
                update(len(found), "")
                for outcome, surrogate in run_contenders(work, self._test, self._share):
                    self._ledger.record(outcome, surrogate)
                    self._log(outcome)
                    found[outcome.contender] = outcome
                    update(len(found), outcome.contender.name)
        return [found[each] for each in contenders]

    def _task_of(self, contender: Contender) -> Task:
        return self._task.with_config(self._plan.terms.config_of(contender, len(self._task.train)))

    def _log(self, outcome: Outcome) -> None:
        if (name := outcome.contender.name) not in self._logged:
            task, tags = self._task_of(outcome.contender), {"pilot": str(outcome.contender.pilot)}
            with self._run.child(name, tags, outcome, task.config, task.train) as child:
                for split, scores in outcome.scores.items():
                    child.log_scores("best_validation" if split == "validation" else split, scores)


def _described(verdict: Verdict, ledger: Ledger) -> dict[str, Any]:
    best_seed = min(verdict.best.runs, key=lambda run: run.error("validation"))
    return {
        "model": verdict.best.model,
        "statement": verdict.statement(),
        "exceeds_spread": verdict.exceeds_spread,
        "test_errors": {each.model: each.errors("test").tolist() for each in verdict.models},
        "surrogate": str(ledger.surrogate_folder(best_seed.contender)),
    }
