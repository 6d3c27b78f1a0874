"""`raygcs import`"""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from raygcs import progress
from raygcs.data.array_file import ArrayFile
from raygcs.data.dataset import open_dataset
from raygcs.data.splits import complete_splits
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError, require_range
from raygcs.files import local_path, staged, unused_folder
from raygcs.workflows.info import describe_dataset

if TYPE_CHECKING:
    from raygcs.data.public_set import PublicSet


def import_data(*sources: str | Path, out: str | Path, seed: int = 0) -> dict[str, Any]:
    """Make a dataset of array files, or of the public CO2 dataset.

    Example: `raygcs import runs.npz --out runs/mine`

    Args:
        sources: .npz or NetCDF files on one grid, whose cases keep their order. Or the public
            set's .pt files, or a folder of them.
        out: The dataset's folder, which must be new.
        seed: For the splits that the files do not give.
    """
    require_range("--seed", seed, 0, 2**32)
    folder, paths = unused_folder(out), [local_path(source) for source in sources]
    if not paths or len(set(paths)) < len(paths):
        raise InputError("Name one or more files to import, each of them once.")
    first, *others = files = _opened(paths)
    for file in others:
        if not file.grid.matches(first.grid):
            raise InputError(f"{file.path} and {first.path} differ in edges or times.")
        if odd := set(file.variables) ^ set(first.variables):
            raise InputError(f"Only one of {file.path} and {first.path} has {', '.join(odd)}.")

    splits = complete_splits([split for file in files for split in file.splits], seed)
    cases = (replace(case, realisation=i) for i, case in enumerate(chain(*files)))
    source = {"command": f"raygcs import {' '.join(path.name for path in paths)} --seed {seed}"}
    with staged(folder) as draft:
        write_dataset(draft, progress.counted("Importing", cases, len(splits)), splits, source)
    return describe_dataset(open_dataset(folder))


def _opened(paths: list[Path]) -> "list[ArrayFile] | list[PublicSet]":
    if not any(path.is_dir() or path.suffix.lower() == ".pt" for path in paths):
        return [ArrayFile(path) for path in paths]
    from raygcs.data.public_set import PublicSet  # loads torch

    return [PublicSet(paths)]
