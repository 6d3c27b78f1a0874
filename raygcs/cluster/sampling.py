"""Monte Carlo samples on a pool of actors, each of which loads the weights once."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import ray
import xarray as xr
from ray.util import ActorPool
from torch import Tensor

from raygcs import progress
from raygcs.cluster.resources import Share, one_device
from raygcs.schema.case import Case
from raygcs.surrogate import sampling
from raygcs.surrogate.card import Card
from raygcs.surrogate.surrogate import Surrogate
from raygcs.uncertainty.moments import Moments

BLOCKS_PER_ACTOR = 4  # an actor with less to do costs more to start than it saves


class _Sampler:
    def __init__(self, card: Card, weights: dict[str, Tensor], share: Share) -> None:
        self._surrogate = Surrogate.trained(card, weights, share.claim())

    def sample(self, case: Case, seed: int, numbers: range) -> Moments:
        return sampling.sample(self._surrogate, case, seed, numbers)


def sample_on_pool(
    surrogate: Surrogate, cases: Sequence[Case], samples: int, level: float, seed: int
) -> list[xr.Dataset]:
    """For each case, what `Surrogate.uncertainty` gives."""
    sampling.check_request(surrogate, samples, level, seed)
    share, blocks = one_device(), sampling.blocks(samples)
    work = [(case, seed, block) for case in map(ray.put, cases) for block in blocks]
    weights = ray.put(surrogate.weights())
    sampler: Any = ray.remote(num_cpus=share.cpus, num_gpus=share.gpus)(_Sampler)
    size = max(1, min(share.slots(), len(work) // BLOCKS_PER_ACTOR))
    actors = [sampler.remote(surrogate.card, weights, share) for _ in range(size)]
    try:
        # In order, so that the sums are the same for any size of pool.
        results = ActorPool(actors).map(lambda actor, piece: actor.sample.remote(*piece), work)
        parts = progress.counted(f"Sampling {samples:,} times", results, len(work))
        bands = [
            sampling.bands(surrogate, case, islice(parts, len(blocks)), level) for case in cases
        ]
        next(parts, None)  # ends the progress bar
        return bands
    finally:
        for actor in actors:
            ray.kill(actor)
