"""Write cases as a dataset, holding one shard in memory at a time."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from raygcs.data.manifest import MANIFEST, Manifest, Shard
from raygcs.data.tables import write_parquet
from raygcs.files import write_text
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import SPLITS, Split, inputs_among

SHARD_BYTES = 32 * 2**20  # before compression
ROW_GROUP_BYTES = 2**20  # the least that one case's read decodes; small, so shuffling is cheap


class Digests:
    """Of each split's grid and values, however they are sharded."""

    def __init__(self, grid: Grid) -> None:
        start = np.concatenate([*grid.edges, grid.time], dtype=np.float32).tobytes()
        self._hashes = {name: hashlib.sha256(start) for name in SPLITS}

    def add(self, case: Case, split: Split) -> None:
        for name in sorted(case.values):
            self._hashes[split].update(case[name].tobytes())

    def hexadecimal(self) -> dict[Split, str]:
        return {name: digest.hexdigest() for name, digest in self._hashes.items()}


def write_dataset(
    folder: Path, cases: Iterable[Case], splits: Sequence[Split], source: dict[str, Any]
) -> None:
    """`cases` share a grid and a set of variables; `splits` has one entry for each."""
    folder.mkdir(parents=True, exist_ok=True)
    remaining = iter(cases)
    first = next(remaining)
    digests = Digests(first.grid)
    shards = write_shards(folder, zip(chain([first], remaining), splits, strict=True), digests, 0)
    manifest = Manifest(
        source=source,
        grid=first.grid,
        variables=tuple(first.values),
        cases_per_row_group=_cases_in(ROW_GROUP_BYTES, first),
        shards=shards,
        splits=tuple(splits),
        digests=digests.hexadecimal(),
    )
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=1))


def write_shards(
    folder: Path,
    labelled: Iterator[tuple[Case, Split]],
    digests: Digests,
    first_number: int,
    cases_per_row_group: int | None = None,
) -> tuple[Shard, ...]:
    """All of them, or after a failure none."""
    shards: list[Shard] = []
    paths = []
    try:
        for first, split in labelled:
            chunk = [(first, split), *islice(labelled, _cases_in(SHARD_BYTES, first) - 1)]
            paths.append(path := folder / f"shard-{first_number + len(shards):05}.parquet")
            per_group = cases_per_row_group or _cases_in(ROW_GROUP_BYTES, first)
            write_parquet([case for case, _ in chunk], path, per_group)
            size = path.stat().st_size
            shards.append(Shard(file=path.name, cases=len(chunk), bytes=size, sha256=sha256(path)))
            for pair in chunk:
                digests.add(*pair)
    except BaseException:
        for path in paths:
            path.unlink(missing_ok=True)
        raise
    return tuple(shards)


def inputs_digest(case: Case) -> bytes:
    values = b"".join(name.encode() + case[name].tobytes() for name in inputs_among(case.values))
    return hashlib.sha256(values).digest()


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _cases_in(size: int, like: Case) -> int:
    return max(1, size // sum(array.nbytes for array in like.values.values()))
