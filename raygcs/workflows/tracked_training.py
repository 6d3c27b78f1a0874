"""The steps that `train` and `tune` share."""

import uuid

from raygcs import progress
from raygcs.cluster.train import train_on_workers
from raygcs.data.dataset import Dataset
from raygcs.files import workspace
from raygcs.report.maps import prediction_maps
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run
from raygcs.training.runtime import VALIDATION_ERROR, Report
from raygcs.training.task import Task

PICTURED = slice(3)  # of a split's cases


def tracked_training(run: Run, task: Task, workers: int) -> Surrogate:
    run.log_config(task.config)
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
        surrogate = train_on_workers(task, workers, storage, watch)
    run.log_scores("best_validation", surrogate.card.scores["validation"])
    return surrogate


def log_pictures(run: Run, surrogate: Surrogate, cases: Dataset, split: str) -> None:
    for i, case in enumerate(cases.subset(PICTURED)):
        figure = prediction_maps(case, surrogate.predict(case), f"Case {i} of the {split} split")
        run.log_figure(f"predictions/{split}_case_{i}", figure)
