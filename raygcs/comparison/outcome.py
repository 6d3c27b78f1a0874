"""One run of a comparison: its training, its errors on each split, and what it cost."""

import resource
import sys
import time

import numpy as np
import torch

from raygcs.comparison.plan import Contender
from raygcs.data.dataset import Dataset
from raygcs.errors import DivergedError
from raygcs.evaluation import ERROR
from raygcs.evaluation.score import named_scores, score, sums_by_case
from raygcs.records import Record, StoredRecord
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.fit import fit
from raygcs.training.order import Reader
from raygcs.training.runtime import Recording
from raygcs.training.task import Task
from raygcs.training.trial import Training


class Cost(Record):
    device: str
    parameters: int
    training_bytes: int  # the peak, above what the process held before
    prediction_seconds: float  # for a case, with its reading and scoring


class Outcome(Training, StoredRecord):
    version: int = 1
    contender: Contender
    scores: dict[str, dict[str, float]] = {}  # noqa: RUF012 (by split; a pilot has only validation)
    test_rmse: tuple[float, ...] = ()  # of each case
    cost: Cost | None = None

    def error(self, split: str) -> float:
        return self.scores[split][ERROR]


def contend(
    contender: Contender, task: Task, test: Dataset, device: torch.device, read: Reader
) -> tuple[Outcome, Surrogate | None]:
    """Needs a fresh process, whose peak memory is this run's alone."""
    _warm_up(device)
    runtime, started, held = Recording(device), time.time(), _peak_bytes(device)

    def outcome(**found: object) -> Outcome:
        times = {"started": started, "ended": time.time()}
        return Outcome.model_validate(
            {"contender": contender, "reports": runtime.reports} | times | found
        )

    try:
        surrogate = fit(task, runtime, read)
    except DivergedError as error:
        return outcome(failure=str(error)), None
    if contender.pilot:
        return outcome(scores=surrogate.card.scores), None
    training_bytes, targets = _peak_bytes(device) - held, task.config.targets

    surrogate.record_scores("train", score(surrogate, task.train))
    clock = time.perf_counter()
    by_case = list(sums_by_case(surrogate, test))
    cost = Cost(
        device=_named(device),
        parameters=surrogate.network.parameter_count,
        training_bytes=training_bytes,
        prediction_seconds=(time.perf_counter() - clock) / len(test),
    )
    surrogate.record_scores("test", named_scores(targets, np.sum(by_case, axis=0)))
    rmse = [named_scores(targets, sums)[f"{contender.target}_rmse"] for sums in by_case]
    return outcome(scores=surrogate.card.scores, test_rmse=rmse, cost=cost), surrogate


def _warm_up(device: torch.device) -> None:
    """The first optimiser imports much of torch, which is no model's cost."""
    torch.optim.Adam([torch.zeros(1, device=device)])


def _peak_bytes(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device)
    unit = 1 if sys.platform == "darwin" else 1024
    return unit * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _named(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    threads = torch.get_num_threads()
    return "one CPU core" if threads == 1 else f"{threads} CPU cores"
