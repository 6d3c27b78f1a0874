"""The stages of `tune`. Each is safe to repeat after an interruption."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.cluster.optuna_study import importance
from raygcs.cluster.resources import Share
from raygcs.cluster.search import search
from raygcs.data.dataset import Dataset
from raygcs.evaluation.further import full_score
from raygcs.report.search import importance_chart, trial_curves
from raygcs.surrogate.bands import bands
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run
from raygcs.training.space import Space
from raygcs.training.study import Study
from raygcs.training.task import Task
from raygcs.training.trial import Trial, winner
from raygcs.uncertainty import LEVEL
from raygcs.workflows.tracked_training import (
    PICTURED,
    calibrate_saved,
    log_pictures,
    tracked_training,
)
from raygcs.workflows.uq_stages import log_bands, sampled


def parent_run(study: Study, space: Space, data: Dataset, trials: int) -> Run:
    """The interrupted run if there is one. More trials after a winner was chosen get a new run."""
    state = study.state
    resumable = state.run_id and not (state.decided and trials > len(state.trials))
    run = Run.find(state.run_id) if resumable and state.run_id else None
    if run is None:
        run = Run.create(study.folder.name, data)
        run.log_json("search/space", state.space)
        study.update(run_id=run.id, decided=False, result=None)
    logged = run.logged_children()
    for trial in state.trials:
        if trial.name not in logged:
            run.log_trial(trial, space.trial_config(trial.choice), data)
    return run


def run_trials(
    run: Run, study: Study, space: Space, task: Task, count: int, share: Share
) -> dict[str, Any]:
    started, earlier = time.perf_counter(), study.state.trials
    with progress.stage("Searching", max(count, len(earlier))) as update:

        def finished(trial: Trial) -> None:
            trials = (*study.state.trials, trial)
            study.update(trials=trials)
            run.log_trial(trial, space.trial_config(trial.choice), task.train)
            any_good = any(not trial.failure for trial in trials)
            update(len(trials), f"best error {winner(trials).error:.4f}" if any_good else "")

        if count > len(earlier):
            search(
                space, task, earlier, count - len(earlier), share, study.folder / "ray", finished
            )
    seconds, trials = time.perf_counter() - started, study.state.trials

    best = winner(trials)
    run.log_figure(
        "search/trials", trial_curves([t.curve for t in trials if not t.failure], best.curve)
    )
    if shares := importance(space, trials):
        run.log_figure("search/importance", importance_chart(shares))
        run.log_json("search/importance", shares)
    return {
        "trials": len(trials),
        "outcomes": dict(Counter(trial.outcome for trial in trials)),
        "best_trial": best.number,
        "best": best.choice,
        "importance": shares,
        "search_seconds": seconds,
        "concurrent_trials": share.slots(),
    }


def train_winner(
    run: Run, study: Study, space: Space, task: Task, data: Dataset, workers: int
) -> tuple[Surrogate, Path]:
    """Trained in full, then tested: the only time that the search scores the test cases."""
    best, folder = winner(study.state.trials), study.folder / f"winner-of-{len(study.state.trials)}"
    config, test = space.final_config(best.choice), data.split("test")
    study.update(decided=True)
    run.log_parameters({"trials": len(study.state.trials), "best_trial": best.number})
    run.log_config(config)
    if folder.exists():
        surrogate = Surrogate.load(folder)
    else:
        surrogate = tracked_training(run, task.with_config(config), workers)
        surrogate.record_scores("test", full_score(surrogate, test))
        surrogate.save(folder)
    calibrate_saved(surrogate, folder, config, data)
    run.log_scores("test", surrogate.card.scores["test"])
    log_pictures(run, surrogate, test, "test")
    return surrogate, folder


def sample_winner(run: Run, surrogate: Surrogate, test: Dataset, samples: int, seed: int) -> None:
    cases = test.subset(PICTURED)
    for i, spreads in enumerate(sampled(surrogate, cases, len(cases), samples, seed)):
        found = bands(surrogate, spreads, LEVEL)
        log_bands(run, spreads, found, f"test_case_{i}", f"Case {i} of the test split")
        run.log_netcdf(f"uncertainty/test_case_{i}", found)
