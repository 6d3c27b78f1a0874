"""`raygcs predict`"""

from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.data.array_file import ArrayFile
from raygcs.data.dataset import Dataset, open_dataset
from raygcs.errors import InputError
from raygcs.files import local_path, unused_netcdf
from raygcs.schema.retiming import at_days
from raygcs.schema.variables import Split
from raygcs.workflows.locations import load


def predict(
    model: str | Path,
    input: str | Path | None = None,
    *,
    out: str | Path,
    split: Split | None = None,
    times: list[float] | None = None,
    derived: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a surrogate's fields for some cases to a NetCDF file.

    Example: `raygcs predict models:/ufno@champion runs/radial --split test --out fields.nc`

    Args:
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        input: A dataset or an array file; it needs no outputs. Left out, the bundled sample.
        out: The NetCDF file.
        split: Of a dataset. Left out, all cases.
        times: Days to answer for, if it is a plumenet. Left out, the reports it was trained on.
        derived: Add plume extent, peak build-up, vertical averages and CO2 masses.
        overwrite: Replace the file if it exists.
    """
    from raygcs.data.derived import with_derived
    from raygcs.data.labelled import write_netcdf

    path = unused_netcdf(out, overwrite)
    cases: Dataset | ArrayFile
    if input is not None and local_path(input).is_file():
        if split:
            raise InputError(f"--split needs a dataset. Leave it out, or `raygcs import {input}`.")
        cases, splits = ArrayFile(local_path(input)), None
    else:
        cases = open_dataset(input).split(split).with_outputs([])
        splits = cases.splits
    surrogate = load(model)
    surrogate.require_grid(cases.grid, place := input or "the bundled sample")
    surrogate.require_inputs(cases.variables, place)
    grid = cases.grid if times is None else at_days(cases.grid, times)
    records = progress.counted("Predicting", surrogate.predict_many(cases, times), len(cases))
    write_netcdf(path, grid, len(cases), with_derived(records) if derived else records, splits)
    return {"file": str(path), "cases": len(cases)}
