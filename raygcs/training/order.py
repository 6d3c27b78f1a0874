"""The order in which cases are trained on: the same on one worker as on many."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import count, islice
from typing import Any

import numpy as np

from raygcs.data.dataset import CHUNK_BYTES, Dataset
from raygcs.schema.case import Case

# Given a dataset and arrays of positions in it, the cases at those positions, in order.
Reader = Callable[[Dataset, Iterable[np.ndarray]], Generator[Case]]


def curriculum_share(count: int, epoch: int, curriculum: int) -> int:
    """How many of `count` cases or times an epoch sees. After `curriculum` epochs it is all."""
    return min(count, math.ceil(count * (epoch + 1) / (curriculum + 1)))


def batch_positions(
    cases: int, batch_size: int, seed: int, easiest_first: Sequence[int] = (), curriculum: int = 0
) -> Iterator[np.ndarray]:
    """Full batches without end, cut from one shuffle of all cases after another.

    The epochs of a curriculum repeat the easiest cases in place of the others.
    """
    waiting = np.empty(0, int)
    for epoch in count():
        pool = np.arange(cases)
        if epoch < curriculum:
            pool = np.resize(easiest_first[: curriculum_share(cases, epoch, curriculum)], cases)
        waiting = np.append(waiting, np.random.default_rng([seed, epoch]).permutation(pool))
        while len(waiting) >= batch_size:
            yield waiting[:batch_size]
            waiting = waiting[batch_size:]


def training_batches(
    data: Dataset, read: Reader, seed: int, slots: range, *curriculum: Any
) -> Generator[list[Case]]:
    """The cases in one worker's `slots` of each batch, whose size is `slots.stop`."""
    positions = (
        batch[slots] for batch in batch_positions(len(data), slots.stop, seed, *curriculum)
    )
    batches_per_chunk = max(1, CHUNK_BYTES // (len(slots) * data.case_bytes))
    chunks = (np.concatenate(list(islice(positions, batches_per_chunk))) for _ in count())
    with closing(read(data, chunks)) as cases:
        while True:
            yield list(islice(cases, len(slots)))


def read_directly(data: Dataset, chunks: Iterable[np.ndarray]) -> Generator[Case]:
    for positions in chunks:
        yield from data.subset(positions)
