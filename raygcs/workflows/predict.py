"""`raygcs predict`"""

from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.errors import InputError
from raygcs.files import unused_netcdf
from raygcs.schema.grid import Geometry
from raygcs.schema.retiming import at_days
from raygcs.schema.variables import Split
from raygcs.workflows.case_input import CaseInput
from raygcs.workflows.locations import load


def predict(
    model: str | Path,
    input: str | Path | None = None,
    *,
    out: str | Path,
    split: Split | None = None,
    times: list[float] | None = None,
    geometry: Geometry | None = None,
    derived: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a surrogate's fields for some cases to a NetCDF file.

    Example: `raygcs predict models:/ufno@champion runs/radial --split test --out fields.nc`

    Args:
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        input: A dataset or an array file, which needs no outputs; or a site's file, for its
            median case. Left out, the bundled sample.
        out: The NetCDF file.
        split: Of a dataset. Left out, all cases.
        times: Days to answer for, if it is a plumenet. Left out, the reports it was trained on.
        geometry: Boxes for sections, or sections for boxes, if it is a dim_adaptive.
        derived: Add plume extent, peak build-up, vertical averages and CO2 masses.
        overwrite: Replace the file if it exists.
    """
    from raygcs.data.derived import with_derived
    from raygcs.data.labelled import write_netcdf
    from raygcs.surrogate.crossing import other_grid

    path, given = unused_netcdf(out, overwrite), CaseInput(input, split)
    given.require_fit(surrogate := load(model))
    count = len(given.cases)
    grid = given.cases.grid if times is None else at_days(given.cases.grid, times)
    if geometry and geometry != grid.geometry:
        grid = other_grid(surrogate, grid, geometry)
        if derived:
            raise InputError(f"--derived needs the rock of the {geometry}. Leave it out.")
    predicted = surrogate.predict_many(given.checked(surrogate), times, geometry)
    records = progress.counted("Predicting", predicted, count)
    write_netcdf(path, grid, count, with_derived(records) if derived else records, given.splits)
    given.warn_of_outside()
    return {"file": str(path), "cases": count, "outside_training": given.outside}
