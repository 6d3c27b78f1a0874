"""The order in which cases are trained on: the same on one worker as on many."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import count, islice

import numpy as np

from raygcs.data.dataset import CHUNK_BYTES, Dataset
from raygcs.schema.case import Case

# Given a dataset and arrays of positions in it, the cases at those positions, in order.
Reader = Callable[[Dataset, Iterable[np.ndarray]], Generator[Case, None, None]]


def batch_positions(cases: int, batch_size: int, seed: int) -> Iterator[np.ndarray]:
    """Full batches without end, cut from one shuffle of all cases after another."""
    waiting = np.empty(0, int)
    for epoch in count():
        waiting = np.append(waiting, np.random.default_rng([seed, epoch]).permutation(cases))
        while len(waiting) >= batch_size:
            yield waiting[:batch_size]
            waiting = waiting[batch_size:]


def training_batches(
    data: Dataset, read: Reader, seed: int, slots: range
) -> Generator[list[Case], None, None]:
    """The cases in one worker's `slots` of each batch, whose size is `slots.stop`."""
    positions = (batch[slots] for batch in batch_positions(len(data), slots.stop, seed))
    batches_per_chunk = max(1, CHUNK_BYTES // (len(slots) * data.case_bytes))
    chunks = (np.concatenate(list(islice(positions, batches_per_chunk))) for _ in count())
    with closing(read(data, chunks)) as cases:
        while True:
            yield list(islice(cases, len(slots)))


def read_directly(data: Dataset, chunks: Iterable[np.ndarray]) -> Generator[Case, None, None]:
    for positions in chunks:
        yield from data.subset(positions)
