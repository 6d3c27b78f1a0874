"""The search: Optuna proposes, Ray Tune runs each trial's `fit()`, ASHA stops the laggards.

A trial calls `fit()` in a reused actor. A Ray Train trainer for each would cost tens of seconds.
"""

import logging
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any, cast

import optuna
import torch
from ray import tune
from ray.tune.experiment import Trial as TuneTrial
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from raygcs.cluster.optuna_study import as_choice, as_point, distributions, study_of
from raygcs.cluster.resources import Share, released_on_interrupt
from raygcs.cluster.session import environment
from raygcs.cluster.stream import reader_for
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.cross_validation import cross_validate
from raygcs.training.fit import fit
from raygcs.training.runtime import Report, Runtime
from raygcs.training.space import Space
from raygcs.training.task import Task
from raygcs.training.trial import Trial

SETTINGS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "86400",  # a search resumes from its finished trials
    "RAY_AIR_NEW_OUTPUT": "0",
}


class _InTrial(Runtime):
    def __init__(self, device: torch.device, metric: str) -> None:
        self.device, self._metric = device, metric

    def report(self, report: Report, best: Surrogate | None) -> None:
        tune.report(_result(report, self._metric) | {"report": report.model_dump_json()})


class _Recorder(tune.Callback):
    """Runs in the driver, the one process that can always reach MLflow."""

    def __init__(self, first_number: int, metric: str, finished: Callable[[Trial], None]) -> None:
        self._number, self._metric, self._finished = first_number, metric, finished
        self._started: dict[str, float] = {}
        self._reports: dict[str, list[Report]] = defaultdict(list)

    def __reduce__(self) -> Any:
        return tune.Callback, ()  # Tune pickles its callbacks, and `finished` holds live clients

    def on_trial_start(self, iteration: int, trials: Any, trial: TuneTrial, **info: Any) -> None:
        self._started[trial.trial_id] = time.time()

    def on_trial_result(
        self, iteration: int, trials: Any, trial: TuneTrial, result: dict[str, Any], **info: Any
    ) -> None:
        self._reports[trial.trial_id].append(Report.model_validate_json(result["report"]))

    def on_trial_complete(self, iteration: int, trials: Any, trial: TuneTrial, **info: Any) -> None:
        self._finish(trial, None)

    def on_trial_error(self, iteration: int, trials: Any, trial: TuneTrial, **info: Any) -> None:
        # `trial.get_error()` looks in storage, where the file has not arrived yet.
        trace = Path(trial.error_file).read_text(errors="replace")
        self._finish(trial, trace.rpartition("DivergedError: ")[2].strip()[-1000:])

    def _finish(self, trial: TuneTrial, failure: str | None) -> None:
        ended = time.time()
        record = Trial(
            number=self._number,
            choice=as_choice(trial.config),
            reports=tuple(self._reports.pop(trial.trial_id, ())),
            metric=self._metric,
            failure=failure,
            started=self._started.pop(trial.trial_id, ended),
            ended=ended,
        )
        self._number += 1
        self._finished(record)


def search(
    space: Space,
    task: Task,
    earlier: Sequence[Trial],
    count: int,
    share: Share,
    storage: Path,
    finished: Callable[[Trial], None],
) -> None:
    """Run `count` more trials, knowing the `earlier` ones, and hand each to `finished`."""
    folds = list(task.folds(space.folds)) if space.folds > 1 else []

    def run_trial(point: dict[str, Any]) -> None:
        config = space.trial_config(as_choice(point))
        read = reader_for(task.train, space.rungs.steps[-1] * config.batch_size)
        runtime = _InTrial(device := share.claim(), space.metric)
        if folds:
            for report in cross_validate(folds, config, device, read):
                runtime.report(report, None)
        else:
            fit(task.with_config(config), runtime, read, space.rungs.steps)

    history = optuna.storages.InMemoryStorage()
    first = [as_point(space, space.first_trial)] if space.first_trial and not earlier else []
    study = study_of(space, earlier, history)
    for point in first:
        study.enqueue_trial(point)
    searcher = OptunaSearch(
        distributions(space),
        space.metric,
        "min",
        study_name=study.study_name,
        storage=history,
        seed=(space.config.seed + len(earlier)) % 2**32,
    )
    tuner = tune.Tuner(
        tune.with_resources(run_trial, share.as_dict()),
        tune_config=tune.TuneConfig(
            search_alg=searcher,
            scheduler=_early_stopping(space, earlier),
            num_samples=count,
            max_concurrent_trials=share.slots(),  # so each proposal knows all finished trials
            reuse_actors=True,
            trial_dirname_creator=lambda trial: trial.trial_id,
        ),
        run_config=tune.RunConfig(
            name=storage.name,
            storage_path=str(storage.parent),
            callbacks=[_Recorder(len(earlier), space.metric, finished)],
            verbose=0,
        ),
    )
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)  # failures reach `finished`
    try:
        with environment(SETTINGS), released_on_interrupt():
            tuner.fit()
    finally:
        shutil.rmtree(storage, ignore_errors=True)


def _early_stopping(space: Space, earlier: Sequence[Trial]) -> ASHAScheduler:
    """With folds, the laggards are stopped between them."""
    steps = space.rungs.steps
    scheduler = ASHAScheduler(
        time_attr="step",
        metric=space.metric,
        mode="min",
        grace_period=steps[0 if space.folds == 1 else -1],
        reduction_factor=space.rungs.growth,
        max_t=space.folds * steps[-1],
    )
    controller = cast(Any, None)  # ASHA does not use it
    for trial in earlier:
        stand_in = cast(TuneTrial, SimpleNamespace(trial_id=f"earlier-{trial.number}"))
        scheduler.on_trial_add(controller, stand_in)
        for report in trial.reports:
            scheduler.on_trial_result(controller, stand_in, _result(report, space.metric))
    return scheduler


def _result(report: Report, metric: str) -> dict[str, Any]:
    return {"step": report.step, metric: report.metrics[metric]}
