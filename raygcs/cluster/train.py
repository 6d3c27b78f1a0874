"""`fit()` on Ray Train workers, fed by Ray Data."""

import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from threading import Thread

import numpy as np
import ray.train
import torch
import torch.distributed as dist
from ray.train.torch import TorchTrainer
from ray.util.queue import Empty, Queue
from torch import nn

from raygcs.cluster import process_group
from raygcs.cluster.resources import Share, released_on_interrupt, worker_share
from raygcs.cluster.session import environment
from raygcs.cluster.stream import stream
from raygcs.errors import InputError, RunError
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.fit import fit
from raygcs.training.runtime import Report, Runtime
from raygcs.training.task import Task

CHECKPOINT_SECONDS, PROGRESS_SECONDS = 60, 2
FOLDER = "surrogate"


class _Worker(Runtime):
    def __init__(self, share: Share, news: Queue, storage: Path) -> None:
        context = ray.train.get_context()
        self.rank, self.workers = context.get_world_rank(), context.get_world_size()
        self.device, self._news = share.claim(), news
        self._checkpointed = self._advanced = time.monotonic()
        process_group.join(self.rank, self.workers, self.device, storage)

    def distributed(self, objective: nn.Module, skips_weights: bool) -> nn.Module:
        if self.workers == 1:
            return objective
        return nn.parallel.DistributedDataParallel(
            objective, broadcast_buffers=False, find_unused_parameters=skips_weights
        )

    def summed(self, values: np.ndarray) -> np.ndarray:
        if self.workers == 1:
            return values
        total = torch.tensor(values, device=self.device)
        dist.all_reduce(total)
        return total.cpu().numpy()

    def advance(self, progress: float) -> None:
        if time.monotonic() - self._advanced > PROGRESS_SECONDS:
            self._advanced = time.monotonic()
            self.tell(progress)

    def report(self, report: Report, best: Surrogate | None) -> None:
        self.tell(report)
        # Every worker must take part in a checkpoint, so they decide together.
        due = np.array([float(time.monotonic() - self._checkpointed > CHECKPOINT_SECONDS)])
        if best and report.progress < 1 and self.summed(due).any():
            self.checkpoint(best)

    def checkpoint(self, surrogate: Surrogate) -> None:
        with tempfile.TemporaryDirectory() as folder:
            if self.rank == 0:
                surrogate.save(Path(folder, FOLDER))
            checkpoint = ray.train.Checkpoint(folder) if self.rank == 0 else None
            ray.train.report(surrogate.card.scores["validation"], checkpoint)
        self._checkpointed = time.monotonic()

    def tell(self, news: Report | float) -> None:
        if self.rank == 0:
            self._news.put(news)


def train_on_workers(
    task: Task, workers: int, storage: Path, watch: Callable[[Report | float], None]
) -> Surrogate:
    """`watch` gets each validation's report, and the progress between them, in this thread.

    Checkpoints go under `storage`, which is removed on success and kept otherwise.
    """
    share, news = worker_share(workers), Queue(actor_options={"num_cpus": 0})

    def work() -> None:
        worker = _Worker(share, news, storage)
        worker.checkpoint(fit(task, worker, stream))

    trainer = TorchTrainer(
        work,
        torch_config=process_group.torch_config(workers),
        scaling_config=ray.train.ScalingConfig(
            num_workers=workers, use_gpu=bool(share.gpus), resources_per_worker=share.as_dict()
        ),
        run_config=ray.train.RunConfig(  # type: ignore[call-arg]  # typed as Ray Train v1
            name=storage.name,
            storage_path=str(storage.parent),
            checkpoint_config=ray.train.CheckpointConfig(num_to_keep=1),
            worker_runtime_env={"env_vars": {"THP_MEM_ALLOC_ENABLE": "1"}},
        ),
    )
    with environment({"RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5"}), released_on_interrupt():
        outcome = _in_background(trainer.fit)
        while not outcome.done() or not news.empty():
            with suppress(Empty):
                watch(news.get(timeout=1))
    news.shutdown(force=True)
    try:
        checkpoint = outcome.result().checkpoint
    except ray.train.TrainingFailedError as error:
        raise _explained(error, storage) from error
    assert checkpoint is not None
    surrogate = Surrogate.load(Path(checkpoint.path, FOLDER))
    shutil.rmtree(storage)
    return surrogate


def _in_background(function: Callable[[], ray.train.Result]) -> Future[ray.train.Result]:
    """In a daemon thread, unlike an executor's, so that Ctrl-C need not wait for it."""
    outcome: Future[ray.train.Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(function())
        except BaseException as error:
            outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    return outcome


def _explained(error: Exception, storage: Path) -> Exception:
    cause = next(iter(getattr(error, "worker_failures", {}).values()), error)
    cause = getattr(cause, "cause", cause)  # of a failed read task
    message = (
        str(cause) if isinstance(cause, InputError | RunError) else f"Training failed: {error}"
    )
    for kept in sorted(storage.glob(f"*/{FOLDER}"))[-1:]:
        message += f" The last checkpoint is {kept}."
    return InputError(message) if isinstance(cause, InputError) else RunError(message)
