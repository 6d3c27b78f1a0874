"""A stored dataset, read lazily by row group."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from raygcs.data.manifest import MANIFEST, Manifest, Shard
from raygcs.data.tables import open_parquet, to_cases
from raygcs.data.writer import sha256
from raygcs.errors import InputError, unknown
from raygcs.files import local_path
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import SPLITS, VARIABLES, Split, inputs_among

SAMPLE = Path(__file__).with_name("sample")
SECTIONS = "sections"  # the folder, within a paired set's, of the dataset of its sections
UNFINISHED = "unfinished"  # the folder of the runs that `simulate` has yet to add
CHUNK_BYTES = 16 * 2**20


@dataclass(frozen=True, eq=False)
class Dataset:
    """Some or all of a folder's cases: `len(data)`, `data[i]`, `data.split("test")`."""

    folder: Path
    manifest: Manifest = field(repr=False)
    indices: np.ndarray = field(repr=False)  # of this view's cases among the folder's
    variables: tuple[str, ...] = field(repr=False)

    def __len__(self) -> int:
        return len(self.indices)

    def __getitem__(self, position: int) -> Case:
        return to_cases(self.subset([position]).table(), self.grid)[0]

    def __iter__(self) -> Iterator[Case]:
        for chunk in self.chunks():
            yield from to_cases(chunk.table(), self.grid)

    @property
    def grid(self) -> Grid:
        return self.manifest.grid

    @property
    def inputs(self) -> tuple[str, ...]:
        return inputs_among(self.variables)

    @property
    def sections(self) -> Dataset | None:
        """Of a paired set: the section of each of these boxes."""
        if not (self.folder / SECTIONS / MANIFEST).is_file():
            return None
        return open_dataset(self.folder / SECTIONS).subset(self.indices)

    @property
    def next_realisation(self) -> int:
        """The first number that no run of the folder has had. Cases are stored in their order."""
        rejected = (run["realisation"] for run in self.manifest.rejected)
        return 1 + max([*self.whole.subset([-1]).realisations, *rejected])

    @property
    def whole(self) -> Dataset:
        """All of the folder's cases."""
        return replace(self, indices=np.arange(len(self.manifest.splits)))

    @property
    def bare(self) -> Dataset:
        """A view whose cases have only their realisation and parameters."""
        return replace(self, variables=())

    @property
    def realisations(self) -> list[int]:
        return [case.realisation for case in self.bare]

    @property
    def splits(self) -> list[Split]:
        return [self.manifest.splits[index] for index in self.indices]

    @property
    def split_sizes(self) -> dict[Split, int]:
        counts = Counter(self.splits)
        return {name: counts[name] for name in SPLITS}

    @property
    def case_bytes(self) -> int:
        """About what one case takes in memory."""
        return sum(4 * int(np.prod(VARIABLES[name].shape(self.grid))) for name in self.variables)

    def subset(self, positions: Sequence[int] | np.ndarray | slice) -> Dataset:
        return replace(self, indices=self.indices[positions])

    def split(self, name: str | None) -> Dataset:
        """The cases of one split, or all of them for None."""
        if name is None:
            return self
        if name not in SPLITS:
            raise InputError(unknown("split", name, list(SPLITS)))
        if not (sizes := self.split_sizes)[name]:
            held = ", ".join(f"{count} {split}" for split, count in sizes.items() if count)
            raise InputError(f"{self.folder} has no {name} cases, only {held}.")
        return self.subset(np.flatnonzero(np.array(self.splits) == name))

    def with_outputs(self, outputs: Sequence[str]) -> Dataset:
        """A view that reads the inputs and these outputs alone."""
        for name in outputs:
            if name not in self.manifest.variables:
                raise InputError(f"{self.folder} has no {name}. Import or simulate cases that do.")
        return replace(self, variables=(*self.inputs, *outputs))

    def chunks(self) -> list[Dataset]:
        """Consecutive views, each small enough to hold in memory."""
        size = max(1, CHUNK_BYTES // max(1, self.case_bytes))
        return [self.subset(slice(start, start + size)) for start in range(0, len(self), size)]

    def table(self) -> pa.Table:
        """This view's cases in its order. Only the row groups that hold them are read."""
        starts = np.cumsum([0, *(shard.cases for shard in self.manifest.shards)])
        wanted, order = np.unique(self.indices, return_inverse=True)
        owner = np.searchsorted(starts, wanted, side="right") - 1
        parts = [
            part
            for at in np.unique(owner)
            for part in self._read(self.manifest.shards[at], wanted[owner == at] - starts[at])
        ]
        return pa.concat_tables([parts[at] for at in order]).combine_chunks()

    def verify(self) -> None:
        """Read every byte against the manifest's checksums."""
        for shard in self.manifest.shards:
            if sha256(self.folder / shard.file) != shard.sha256:
                raise _damaged(self.folder / shard.file, "its checksum is not the manifest's")

    def _read(self, shard: Shard, rows: np.ndarray) -> list[pa.Table]:
        path, size = self.folder / shard.file, self.manifest.cases_per_row_group
        columns = ["realisation", "parameters", *self.variables]
        groups, place = np.unique(rows // size, return_inverse=True)
        try:
            with open_parquet(path) as file:
                table = file.read_row_groups(groups.tolist(), columns, use_threads=False)
        except (OSError, pa.ArrowException) as error:
            raise _damaged(path, str(error).strip()) from None
        for name in self.variables:
            shape = tuple(getattr(table.schema.field(name).type, "shape", ()))
            if shape != VARIABLES[name].shape(self.grid):
                raise _damaged(path, f"{name} has shape {shape} on a grid of {self.grid}")
        return [table.slice(row, 1) for row in place * size + rows % size]


def open_dataset(location: str | Path | None = None) -> Dataset:
    """The dataset in a folder, or with no argument the bundled sample."""
    folder = SAMPLE if location is None else local_path(location)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Make a dataset of it with `raygcs import`.")
    if not (folder / MANIFEST).is_file():
        cause = f"it has no {MANIFEST}" if folder.exists() else "it does not exist"
        raise InputError(
            f"{folder} is not a dataset: {cause}. Make one, or finish an interrupted one, with "
            "`raygcs simulate` or `raygcs import`."
        )
    manifest = Manifest.read(folder / MANIFEST)
    for shard in manifest.shards:
        path = folder / shard.file
        if not path.is_file():
            raise InputError(f"{path} is missing. Restore it from a copy.")
        if (size := path.stat().st_size) != shard.bytes:
            cause = "truncated" if size < shard.bytes else "changed"
            raise _damaged(path, f"{cause}, {size:,} bytes in place of {shard.bytes:,}")
    return Dataset(folder, manifest, np.arange(len(manifest.splits)), manifest.variables)


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is damaged: {cause}. Restore it from a copy.")
