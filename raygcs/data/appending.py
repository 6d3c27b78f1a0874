"""Add cases to a dataset. Those that it has keep their places, their values and their splits."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from raygcs.data.dataset import Dataset
from raygcs.data.manifest import MANIFEST, Manifest
from raygcs.data.splits import HELD_OUT, HELD_OUT_SHARE
from raygcs.data.writer import Digests, inputs_digest, write_shards
from raygcs.errors import InputError
from raygcs.files import held_alone, write_text
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import Split


def require_fit(data: Dataset, grid: Grid, variables: Collection[str], place: object) -> None:
    if not data.grid.matches(grid):
        other = grid.unlike(data.grid)
        raise InputError(f"{place} has {other}; {data.folder} has a grid of {data.grid}.")
    if grid.wells != data.grid.wells:
        raise InputError(f"{place} has {grid.wells} wells; {data.folder} has {data.grid.wells}.")
    if odd := sorted(set(variables) ^ set(data.variables)):
        raise InputError(f"Only one of {place} and {data.folder} has {', '.join(odd)}.")


def splits_after(earlier: Sequence[Split], given: Sequence[Split], seed: int) -> list[Split]:
    """Unless the new cases name their splits, they bring each held-out one up to a tenth of all."""
    splits, held = list(given), Counter(earlier)
    if set(splits) != {"train"}:
        return splits
    spare = np.random.default_rng([seed, len(earlier)]).permutation(len(splits)).tolist()
    wanted = round(HELD_OUT_SHARE * (len(earlier) + len(splits)))
    for index in spare:
        if held[name := min(HELD_OUT, key=held.__getitem__)] < wanted:
            splits[index] = name
            held[name] += 1
    return splits


def append_cases(
    data: Dataset, cases: Iterable[Case], splits: Sequence[Split], source: dict[str, Any]
) -> None:
    """New shards count only once the manifest names them, so a failure changes nothing."""
    manifest, digests, known = data.manifest, Digests(data.grid), {}
    for index, (case, split) in enumerate(zip(data, data.splits, strict=True)):
        digests.add(case, split)
        known[inputs_digest(case)] = index

    def new(position: int, case: Case) -> Case:
        if (twin := known.get(inputs_digest(case))) is not None:
            raise InputError(
                f"New case {position} has the inputs of case {twin} in {data.folder}. In two "
                "splits it would flatter the scores, so nothing was appended."
            )
        return case

    with held_alone(data.folder / ".appending", f"{data.folder} is being appended to."):
        if manifest != Manifest.read(data.folder / MANIFEST):
            raise InputError(f"{data.folder} has changed meanwhile. Repeat the command.")
        checked = (new(position, case) for position, case in enumerate(cases))
        labelled = zip(checked, splits, strict=True)
        first, per_group = len(manifest.shards), manifest.cases_per_row_group
        shards = write_shards(data.folder, labelled, digests, first, per_group)
        grown = {
            "shards": manifest.shards + shards,
            "splits": (*manifest.splits, *splits),
            "digests": digests.hexadecimal(),
            "source": manifest.source
            | {"appended": [*manifest.source.get("appended", []), source]},
        }
        write_text(
            data.folder / MANIFEST, manifest.model_copy(update=grown).model_dump_json(indent=1)
        )
