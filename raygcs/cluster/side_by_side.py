"""Independent trainings, such as an ensemble's members, side by side as Ray tasks."""

import time
from collections import deque
from collections.abc import Container, Iterator

import torch
from torch import Tensor

from raygcs.cluster.resources import one_device
from raygcs.cluster.stream import reader_for
from raygcs.cluster.tasks import map_unordered
from raygcs.errors import DivergedError
from raygcs.surrogate.card import Card
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.fit import fit
from raygcs.training.runtime import Recording
from raygcs.training.task import Task
from raygcs.training.trial import Training


def train_side_by_side(
    tasks: list[Task], validate_at: Container[int] | None = None
) -> Iterator[tuple[int, Training, Surrogate | None]]:
    """Each one's place among `tasks`, as they finish. One that diverged has no surrogate."""
    share = one_device()

    def run(place: int) -> tuple[int, Training, tuple[Card, dict[str, Tensor]] | None]:
        task, runtime, started = tasks[place], Recording(share.claim()), time.time()
        failure = trained = None
        try:
            surrogate = fit(task, runtime, reader_for(task.train, len(task.train)), validate_at)
            trained = surrogate.card, surrogate.weights()
        except DivergedError as error:
            failure = str(error)
        reports = tuple(runtime.reports)
        return (
            place,
            Training(reports=reports, failure=failure, started=started, ended=time.time()),
            trained,
        )

    places = deque(range(len(tasks)))
    for place, training, trained in map_unordered(run, places, num_gpus=share.gpus):
        yield place, training, trained and Surrogate.trained(*trained, torch.device("cpu"))
