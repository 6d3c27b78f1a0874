"""What to ask the cluster for. Ray would wait for ever for more than it has, so that is refused."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import ray
import torch
from ray.util.placement_group import PlacementGroup

from raygcs.errors import InputError

MAX_THREADS, THREADS_BESIDE_GPU = 16, 4


@dataclass(frozen=True)
class Share:
    """The resources of one worker, trial or actor."""

    cpus: float
    gpus: float

    def slots(self) -> int:
        """How many of these the cluster can hold at once."""
        asked = {name: count for name, count in self.as_dict().items() if count}
        return sum(
            min(math.floor(node.get(name, 0) / count + 1e-9) for name, count in asked.items())
            for node in _nodes()
        )

    def as_dict(self) -> dict[str, float]:
        return {"CPU": self.cpus, "GPU": self.gpus}

    def claim(self) -> torch.device:
        """In the process that was given this share: use its threads, and name its device."""
        torch.set_num_threads(max(1, int(self.cpus)))
        return torch.device("cuda" if self.gpus else "cpu")


def one_device(cpus: float = 1, gpus: float | None = None) -> Share:
    """A share with, unless told otherwise, a GPU if the cluster has any."""
    share = Share(cpus, int(any(node.get("GPU") for node in _nodes())) if gpus is None else gpus)
    if not share.slots():
        raise InputError(
            f"No node has {share.cpus:g} CPUs and {share.gpus:g} GPUs; {_capacity()}. Lower "
            "--cpus-per-trial or --gpus-per-trial, or add a larger node."
        )
    return share


def worker_share(workers: int) -> Share:
    """A device for each worker, with as many CPUs as still let all of them fit."""
    gpus = one_device().gpus
    for cpus in range(THREADS_BESIDE_GPU if gpus else MAX_THREADS, 0, -1):
        if (share := Share(cpus, gpus)).slots() >= workers:
            return share
    raise InputError(
        f"--workers is {workers} and each needs a {'GPU' if gpus else 'CPU'}, but {_capacity()}. "
        f"Use --workers {share.slots()} or fewer."
    )


@contextmanager
def released_on_interrupt() -> Iterator[None]:
    """Ray keeps what interrupted work reserved, and this process's next job would wait for ever."""
    before, job = set(ray.util.placement_group_table()), ray.get_runtime_context().get_job_id()
    try:
        yield
    except KeyboardInterrupt:
        for group in set(ray.util.placement_group_table()) - before:
            if group.endswith(job):  # other jobs' groups are not ours to end
                ray.util.remove_placement_group(
                    PlacementGroup(ray.PlacementGroupID.from_hex(group))
                )
        raise


def _nodes() -> list[dict[str, float]]:
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


def _capacity() -> str:
    total = ray.cluster_resources()
    return f"the cluster has {total.get('CPU', 0):g} CPUs and {total.get('GPU', 0):g} GPUs in all"
