"""Work on cases by a pool of actors, each of which loads a surrogate's weights once."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

import ray
from ray.exceptions import RayActorError

from raygcs.cluster.resources import Share, one_device
from raygcs.errors import InputError, RunError
from raygcs.schema.case import Case
from raygcs.surrogate.card import Card
from raygcs.surrogate.sampling import Job, Runner, Sampler, Work
from raygcs.surrogate.surrogate import Surrogate

JOBS_TO_START = 4  # an actor with less to do costs more to start than it saves
QUEUED, UNREAD = 2, 6  # for each actor: jobs under way; those and the results that wait their turn
RESTARTS = 5


class SamplingActor:
    def __init__(self, card: Card, share: Share) -> None:
        self._surrogate, self._key = Surrogate(card, share.claim()), ""

    def do(self, weights: list[Any], job: Job, case: Case, key: str) -> Any:
        """The weights' reference comes with each job, since Ray promises a restarted actor none."""
        if not self._key:
            self._surrogate.network.load_state_dict(ray.get(weights[0]))
        if key != self._key:
            self._key, self._sampler = key, Sampler(self._surrogate, case)
        return job(self._sampler)


@contextmanager
def actor_pool(surrogate: Surrogate, jobs: int, size: int | None = None) -> Iterator[Runner]:
    """A runner for this surrogate. Ray restarts an actor that dies, and repeats its jobs."""
    share = one_device()
    if size and size > share.slots():
        raise InputError(f"--actors is {size}, and the cluster has room for {share.slots()}.")
    remote: Any = ray.remote(
        num_cpus=share.cpus, num_gpus=share.gpus, max_restarts=RESTARTS, max_task_retries=RESTARTS
    )(SamplingActor)
    weights, size = ray.put(surrogate.weights()), size or min(share.slots(), jobs // JOBS_TO_START)
    actors = [remote.remote(surrogate.card, share) for _ in range(max(1, size))]
    try:
        yield lambda _, work: _in_order(actors, weights, work)
    except RayActorError as error:
        raise RunError(f"A sampling actor keeps dying. It may be out of memory. {error}") from None
    finally:
        for actor in actors:
            ray.kill(actor)


def _in_order(actors: list[Any], weights: Any, work: Work) -> Iterator[Any]:
    """Whichever actor is free gets the next job. Ray's ActorPool would leave it idle until the
    results before its own were read."""
    free = deque(islice(cycle(actors), QUEUED * len(actors)))
    busy: dict[Any, Any] = {}
    unread: deque[Any] = deque()
    for case, jobs in work:
        stored = ray.put(case)
        for job in jobs:
            if len(unread) >= UNREAD * len(actors):
                yield ray.get(unread.popleft())
            actor = free.popleft() if free else busy.pop(ray.wait(list(busy))[0][0])
            unread.append(actor.do.remote([weights], job, stored, stored.hex()))
            busy[unread[-1]] = actor
    while unread:
        yield ray.get(unread.popleft())
