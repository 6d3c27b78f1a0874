"""`raygcs import`"""

from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

from raygcs import progress
from raygcs.data.appending import append_cases, require_fit, splits_after
from raygcs.data.array_file import ArrayFile
from raygcs.data.dataset import UNFINISHED, Dataset, open_dataset
from raygcs.data.eclipse.ensemble import Ensemble, runs_at
from raygcs.data.splits import complete_splits
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError, require_range
from raygcs.files import local_path, output_path, staged, unused_folder
from raygcs.workflows.info import describe_dataset

if TYPE_CHECKING:
    from raygcs.data.public_set import PublicSet


def import_data(
    *sources: str | Path, out: str | Path, seed: int = 0, append: bool = False
) -> dict[str, Any]:
    """Make a dataset of array files, of ECLIPSE-format runs, or of the public CO2 dataset.

    Example: `raygcs import my-ensemble --out runs/mine`

    Args:
        sources: .npz or NetCDF files on one grid, whose cases keep their order. Or .EGRID files,
            or folders of runs. Or the public set's .pt files, or a folder of them.
        out: The dataset's folder, which must be new.
        seed: For the splits that the files do not give.
        append: Add the cases to the dataset at --out.
    """
    require_range("--seed", seed, 0, 2**32)
    earlier = _appendable(out) if append else None
    folder = earlier.folder if earlier else unused_folder(out)
    paths = [local_path(source) for source in sources]
    if not paths or len(set(paths)) < len(paths):
        raise InputError("Name one or more files to import, each of them once.")
    first, *others = files = _opened(paths, earlier.grid.wells if earlier else 0)
    for file in others:
        if not file.grid.matches(first.grid) or file.grid.wells != first.grid.wells:
            raise InputError(f"{file.path} and {first.path} differ in edges, times or wells.")
        if odd := set(file.variables) ^ set(first.variables):
            raise InputError(f"Only one of {file.path} and {first.path} has {', '.join(odd)}.")

    given = [split for file in files for split in file.splits]
    numbered = enumerate(chain(*files), earlier.next_realisation if earlier else 0)
    renumbered = (replace(case, realisation=i) for i, case in numbered)
    cases = progress.counted("Importing", renumbered, len(given))
    source: dict[str, Any] = {
        "command": f"raygcs import {' '.join(path.name for path in paths)} --seed {seed}"
    }
    if isinstance(first, Ensemble):
        source["runs"] = first.origins
    if earlier:
        require_fit(earlier, first.grid, first.variables, first.path)
        append_cases(earlier, cases, splits_after(earlier.splits, given, seed), source)
    else:
        with staged(folder) as draft:
            write_dataset(draft, cases, complete_splits(given, seed), source)
    return describe_dataset(open_dataset(folder))


def _appendable(out: str | Path) -> Dataset:
    data = open_dataset(output_path(out))
    if data.sections is not None:
        raise InputError(f"{data.folder} holds pairs. Add to it with `raygcs simulate paired`.")
    if (data.folder / UNFINISHED).exists():
        raise InputError(f"{data.folder} has an unfinished `raygcs simulate`. Finish that first.")
    return data


def _opened(paths: list[Path], wells: int) -> list[ArrayFile] | list[Ensemble] | list[PublicSet]:
    for path in (path for path in paths if not path.exists()):
        raise InputError(f"{path} does not exist.")
    if any(found := [runs_at(path) for path in paths]):
        for path in (path for path, runs in zip(paths, found, strict=True) if not runs):
            raise InputError(f"{path} holds no ECLIPSE-format run, as the other sources do.")
        once_each = {run.base.resolve(): run for run in chain(*found)}
        return [Ensemble(list(once_each.values()), wells)]
    if not any(path.is_dir() or path.suffix.lower() == ".pt" for path in paths):
        return [ArrayFile(path) for path in paths]
    from raygcs.data.public_set import PublicSet  # loads torch

    return [PublicSet(paths)]
