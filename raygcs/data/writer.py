"""Write cases as a dataset, holding one shard in memory at a time."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from raygcs.data.manifest import MANIFEST, Manifest, Shard
from raygcs.data.tables import write_parquet
from raygcs.files import write_text
from raygcs.schema.case import Case
from raygcs.schema.variables import SPLITS, Split

SHARD_BYTES = 32 * 2**20  # before compression
ROW_GROUP_BYTES = 2**20  # the least that one case's read decodes; small, so shuffling is cheap


def write_dataset(
    folder: Path, cases: Iterable[Case], splits: Sequence[Split], source: dict[str, Any]
) -> None:
    """`cases` share a grid and a set of variables; `splits` has one entry for each."""
    folder.mkdir(parents=True, exist_ok=True)
    remaining = iter(cases)
    first = next(remaining)
    case_bytes = sum(array.nbytes for array in first.values.values())
    per_group = max(1, ROW_GROUP_BYTES // case_bytes)
    grid_bytes = np.concatenate([*first.grid.edges, first.grid.time], dtype=np.float32).tobytes()
    digests = {name: hashlib.sha256(grid_bytes) for name in SPLITS}

    shards: list[Shard] = []
    labelled = zip(chain([first], remaining), splits, strict=True)
    while chunk := list(islice(labelled, max(1, SHARD_BYTES // case_bytes))):
        path = folder / f"shard-{len(shards):05}.parquet"
        write_parquet([case for case, _ in chunk], path, per_group)
        size = path.stat().st_size
        shards.append(Shard(file=path.name, cases=len(chunk), bytes=size, sha256=sha256(path)))
        for case, split in chunk:
            for name in sorted(case.values):
                digests[split].update(case[name].tobytes())

    manifest = Manifest(
        source=source,
        grid=first.grid,
        variables=tuple(first.values),
        cases_per_row_group=per_group,
        shards=tuple(shards),
        splits=tuple(splits),
        digests={name: digest.hexdigest() for name, digest in digests.items()},
    )
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=1))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
