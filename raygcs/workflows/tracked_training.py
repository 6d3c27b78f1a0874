"""The steps that `train` and `tune` share."""

import math
import uuid
from pathlib import Path

from raygcs import progress
from raygcs.cluster.sampling import actor_pool
from raygcs.cluster.side_by_side import train_side_by_side
from raygcs.cluster.train import train_on_workers
from raygcs.data.dataset import Dataset
from raygcs.data.labelled import labelled
from raygcs.errors import DivergedError
from raygcs.evaluation.score import score
from raygcs.files import workspace
from raygcs.report.maps import prediction_maps
from raygcs.surrogate import CALIBRATION
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run
from raygcs.training.calibration import calibrate, calibration_cases
from raygcs.training.config import Config
from raygcs.training.runtime import VALIDATION_ERROR, Report
from raygcs.training.task import Task

PICTURED = slice(3)  # of a split's cases
POOLED_FROM = 2e6  # values in all cases; for fewer, actors cost more to start than they save


def tracked_training(run: Run, task: Task, workers: int) -> Surrogate:
    run.log_config(task.config)
    surrogate = _ensemble(run, task) if task.config.ensemble > 1 else _single(run, task, workers)
    run.log_scores("best_validation", surrogate.card.scores["validation"])
    return surrogate


def calibrate_saved(surrogate: Surrogate, folder: Path, config: Config, data: Dataset) -> None:
    """As far as the settings ask. It is saved already, so that no failure here loses training."""
    if surrogate.calibration or not config.is_random:
        return
    seen, held_out = calibration_cases(surrogate, data)
    variance = config.calibrate if config.variance is None else config.variance
    surrogate.calibration = calibration_of(
        surrogate, seen if variance else None, held_out if config.calibrate else None
    )
    if surrogate.calibration:
        surrogate.calibration.save(folder / CALIBRATION)


def calibration_of(
    surrogate: Surrogate, seen: Dataset | None, held_out: Dataset | None
) -> Calibration:
    cases = sum(len(each) for each in (seen, held_out) if each)
    if cases * math.prod(surrogate.grid.shape) * len(surrogate.grid.time) < POOLED_FROM:
        return calibrate(surrogate, seen, held_out)
    with actor_pool(surrogate, cases) as pool:
        return calibrate(surrogate, seen, held_out, pool)


def _ensemble(run: Run, task: Task) -> Surrogate:
    members, trained = task.members(), {}
    for place, training, member in progress.counted(
        "Training", train_side_by_side(members), len(members)
    ):
        with run.child(f"member-{place}", {}, training, members[place].config, task.train):
            pass
        if not member:
            raise DivergedError(training.failure)
        trained[place] = member
    surrogate = Surrogate.joined([trained[place] for place in sorted(trained)])
    surrogate.record_scores("validation", score(surrogate, task.validation))
    return surrogate


def _single(run: Run, task: Task, workers: int) -> Surrogate:
    remark = ""
    with progress.stage("Training", 100) as update:

        def watch(news: Report | float) -> None:
            nonlocal remark
            if isinstance(news, Report):
                run.log_reports(news)
                remark, news = (
                    f"validation error {news.metrics[VALIDATION_ERROR]:.4f}",
                    news.progress,
                )
            update(100 * min(news, 1), remark)

        storage = workspace() / "checkpoints" / uuid.uuid4().hex
        return train_on_workers(task, workers, storage, watch)


def log_pictures(run: Run, surrogate: Surrogate, cases: Dataset, split: str) -> None:
    for i, (case, fields) in enumerate(surrogate.predict_many(cases.subset(PICTURED))):
        figure = prediction_maps(case, labelled(case, fields), f"Case {i} of the {split} split")
        run.log_figure(f"predictions/{split}_case_{i}", figure)
