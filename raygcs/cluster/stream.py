"""Ray Data reads and decodes shards ahead of training, in bounded memory and a fixed order."""

from collections.abc import Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import ray.data
from ray.data.block import BlockMetadata

from raygcs.data.dataset import Dataset
from raygcs.data.tables import to_cases
from raygcs.schema.case import Case
from raygcs.training.order import Reader, read_directly

CHUNKS_PER_WINDOW = 16
READERS = 2
STREAM_FROM_BYTES = 2**30  # a run that reads less would wait longer for Ray Data to start


class _Chunks(ray.data.Datasource):
    def __init__(self, data: Dataset, chunks: list[np.ndarray]) -> None:
        super().__init__()
        self._data, self._chunks = data, chunks

    def estimate_inmemory_data_size(self) -> int:
        return sum(map(len, self._chunks)) * self._data.case_bytes

    def get_read_tasks(self, parallelism: int, *_: Any, **__: Any) -> list[ray.data.ReadTask]:
        return [
            ray.data.ReadTask(
                partial(_blocks, self._data.subset(positions)),
                BlockMetadata(
                    num_rows=len(positions),
                    size_bytes=len(positions) * self._data.case_bytes,
                    exec_stats=None,
                    input_files=None,
                ),
            )
            for positions in self._chunks
        ]


def _blocks(chunk: Dataset) -> list[pa.Table]:
    return [chunk.table()]


def reader_for(data: Dataset, cases_to_read: int) -> Reader:
    return stream if cases_to_read * data.case_bytes >= STREAM_FROM_BYTES else read_directly


def stream(data: Dataset, chunks: Iterable[np.ndarray]) -> Generator[Case]:
    """One window of chunks is read while the one before is trained on.

    A single pipeline would wait for training all the time, and Ray Data waits by spinning: it
    takes a core and Python's lock, which halves the speed of a step.
    """
    remaining = iter(chunks)
    with ThreadPoolExecutor(1) as background:
        # The first is small, so that training starts soon.
        ahead = background.submit(_read, data, list(islice(remaining, READERS)))
        while blocks := ahead.result():
            ahead = background.submit(_read, data, list(islice(remaining, CHUNKS_PER_WINDOW)))
            while blocks:
                yield from to_cases(ray.get(blocks.pop(0)), data.grid)


def _read(data: Dataset, chunks: list[np.ndarray]) -> list[ray.ObjectRef[pa.Table]]:
    if not chunks:
        return []
    # The readers claim no CPU: training may hold them all, and then neither would move.
    pipeline = ray.data.read_datasource(
        _Chunks(data, chunks), num_cpus=0, concurrency=READERS, override_num_blocks=len(chunks)
    )
    pipeline.context.enable_progress_bars = False
    pipeline.context.execution_options.preserve_order = True
    return pipeline.to_arrow_refs()
