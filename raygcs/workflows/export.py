"""`raygcs export`"""

from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.data.dataset import open_dataset
from raygcs.files import unused_netcdf
from raygcs.schema.variables import Split


def export(
    data: str | Path | None = None,
    *,
    out: str | Path,
    split: Split | None = None,
    derived: bool = False,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write a dataset's cases to a NetCDF file that `import` reads back.

    Example: `raygcs export runs/radial --split test --out test.nc`

    Args:
        data: The dataset. Left out, the bundled sample.
        out: The NetCDF file.
        split: Left out, all cases.
        derived: Add plume extent, peak build-up, vertical averages and CO2 masses.
        overwrite: Replace the file if it exists.
    """
    from raygcs.data.derived import with_derived
    from raygcs.data.labelled import write_netcdf

    path, cases = unused_netcdf(out, overwrite), open_dataset(data).split(split)
    records = ((case, case.values) for case in progress.counted("Exporting", cases, len(cases)))
    write_netcdf(
        path, cases.grid, len(cases), with_derived(records) if derived else records, cases.splits
    )
    return {"file": str(path), "cases": len(cases)}
