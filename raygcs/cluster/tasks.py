"""Independent pieces of work as Ray tasks, with one CPU each unless options say otherwise."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import ray

TASKS_PER_CPU = 4  # queued, so that no CPU waits for the driver


def map_unordered[Item, Result](
    function: Callable[[Item], Result], waiting: deque[Item], **options: Any
) -> Iterator[Result]:
    """Results as they finish, also of what the caller adds to `waiting` meanwhile."""
    options.setdefault("num_cpus", 1)

    @ray.remote(**options)
    def task(item: Item) -> Result:
        return function(item)

    running: list[ray.ObjectRef[Result]] = []
    while True:
        room = TASKS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 0))) - len(running)
        running += [task.remote(waiting.popleft()) for _ in range(min(room, len(waiting)))]
        if not running:
            return
        finished, running = ray.wait(running)
        yield ray.get(finished[0])
