"""Ray Data reads and decodes shards ahead of training, in bounded memory and a fixed order."""

from collections.abc import Generator, Iterable
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import ray.data
from ray.data.block import BlockMetadata

from raygcs.data.dataset import CHUNK_BYTES, Dataset
from raygcs.data.tables import to_cases
from raygcs.schema.case import Case

CHUNKS_PER_PASS = 256  # a pass takes about a second to start, so one covers many epochs
READERS = 2
CHUNKS_AHEAD = 8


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


def stream(data: Dataset, chunks: Iterable[np.ndarray]) -> Generator[Case, None, None]:
    remaining = iter(chunks)
    while batch := list(islice(remaining, CHUNKS_PER_PASS)):
        # The readers claim no CPU: training may hold them all, and then neither would move.
        pipeline = ray.data.read_datasource(
            _Chunks(data, batch), num_cpus=0, concurrency=READERS, override_num_blocks=len(batch)
        )
        context = pipeline.context
        context.enable_progress_bars = False
        context.execution_options.preserve_order = True
        context.execution_options.resource_limits = ray.data.ExecutionResources.for_limits(
            object_store_memory=CHUNKS_AHEAD * max(CHUNK_BYTES, len(batch[0]) * data.case_bytes)
        )
        for table in pipeline.iter_batches(batch_size=None, batch_format="pyarrow"):
            yield from to_cases(table, data.grid)
