"""Independent pieces of work as Ray tasks, with one CPU each unless options say otherwise."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import ray

Item = TypeVar("Item")
Result = TypeVar("Result")

TASKS_PER_CPU = 4  # queued, so that no CPU waits for the driver


def map_unordered(
    function: Callable[[Item], Result], items: Iterable[Item], **options: Any
) -> Iterator[Result]:
    """Results as they finish. The queue is bounded, so memory does not grow with `items`."""

    options.setdefault("num_cpus", 1)

    @ray.remote(**options)
    def task(item: Item) -> Result:
        return function(item)

    waiting = iter(items)
    running: list[ray.ObjectRef[Result]] = []
    while True:
        room = TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0))) - len(running)
        running += [task.remote(item) for item in islice(waiting, max(0, room))]
        if not running:
            return
        finished, running = ray.wait(running)
        yield ray.get(finished[0])
