"""A comparison's runs as Ray tasks."""

from collections import deque
from collections.abc import Iterable, Iterator

import torch
from torch import Tensor

from raygcs.cluster.resources import Share
from raygcs.cluster.stream import reader_for
from raygcs.cluster.tasks import map_unordered
from raygcs.comparison.outcome import Outcome, contend
from raygcs.comparison.plan import Contender
from raygcs.data.dataset import Dataset
from raygcs.surrogate.card import Card
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.task import Task


def run_contenders(
    work: Iterable[tuple[Contender, Task]], test: Dataset, share: Share
) -> Iterator[tuple[Outcome, Surrogate | None]]:
    """As they finish. Weights come back through Ray, so only the driver writes."""

    def run(piece: tuple[Contender, Task]) -> tuple[Outcome, tuple[Card, dict[str, Tensor]] | None]:
        contender, task = piece
        read = reader_for(task.train, len(task.train))
        outcome, surrogate = contend(contender, task, test, share.claim(), read)
        return outcome, (surrogate.card, surrogate.weights()) if surrogate else None

    options = {"num_cpus": share.cpus, "num_gpus": share.gpus, "max_calls": 1}
    for outcome, trained in map_unordered(run, deque(work), **options):
        yield outcome, Surrogate.trained(*trained, torch.device("cpu")) if trained else None
