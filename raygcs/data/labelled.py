"""Arrays with their dimensions, coordinates and units: as xarray, and as NetCDF."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import h5netcdf
import numpy as np
import xarray as xr

from raygcs.files import staged
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import DERIVED, VARIABLES, Split


def coordinates(grid: Grid) -> xr.Dataset:
    labels: dict[str, Any] = {"time": ("time", np.array(grid.time), {"units": "days"})}
    for axis, centres, edges in zip(grid.axes, grid.centres, grid.edges, strict=True):
        labels[axis] = (axis, centres, {"units": "m"})
        labels[f"{axis}_edges"] = (f"{axis}_edges", np.array(edges), {"units": "m"})
    if grid.geometry == "section":
        labels["width"] = ((), np.array(grid.width), {"units": "m"})
    if grid.wells:
        labels["well"] = ("well", np.arange(grid.wells) + 1, {})
    return xr.Dataset(coords=labels)


def label(case: Case, name: str, values: np.ndarray) -> xr.Variable:
    """`values` as the variable `name`. An output field is NaN outside the reservoir."""
    variable = VARIABLES.get(name) or DERIVED[name]
    if variable.output and variable.in_space and not variable.without:
        values = np.where(case["active"], values, np.nan)
    attributes = {"long_name": variable.label, "units": variable.unit}
    return xr.Variable(variable.dims(case.grid), values, attributes)


def labelled(case: Case, values: Mapping[str, np.ndarray]) -> xr.Dataset:
    return coordinates(case.grid).assign(
        {name: label(case, name, array) for name, array in values.items()}
    )


def write_netcdf(
    path: Path,
    grid: Grid,
    count: int,
    records: Iterable[tuple[Case, Mapping[str, np.ndarray]]],
    splits: Sequence[Split] | None,
) -> None:
    """`count` cases with their variables, each written as it arrives."""
    with staged(path) as draft:
        frame = coordinates(grid).assign_coords(case=np.arange(count))
        if splits:
            frame["split"] = ("case", np.array(splits, dtype=object))
        frame.to_netcdf(draft, engine="h5netcdf")
        with h5netcdf.File(draft, "a") as file:
            for index, (case, values) in enumerate(records):
                for name, array in values.items():
                    variable = xr.conventions.encode_cf_variable(label(case, name, array))
                    if not index:
                        dims = ("case", *variable.dims)
                        file.create_variable(name, dims, variable.dtype).attrs.update(
                            variable.attrs
                        )
                    file[name][index] = variable.values
