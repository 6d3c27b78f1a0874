"""Arrays with their dimensions, coordinates and units: as xarray, and as NetCDF."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import h5netcdf
import h5py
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
    each = ({k: label(case, k, array) for k, array in values.items()} for case, values in records)
    write_labelled(path, grid, count, each, splits)


def write_labelled(
    path: Path,
    grid: Grid,
    count: int,
    cases: Iterable[Mapping[Any, Any]],
    splits: Sequence[Split] | None,
    attributes: Callable[[], dict[str, Any]] = dict,
) -> None:
    """`count` cases' variables, each written as it arrives. `attributes` is asked at the end."""
    with staged(path) as draft:
        frame = coordinates(grid).assign_coords(case=np.arange(count))
        if splits:
            frame["split"] = ("case", np.array(splits, dtype=object))
        frame.to_netcdf(draft, engine="h5netcdf")
        with h5netcdf.File(draft, "a") as file:
            for index, variables in enumerate(cases):
                for name, given in variables.items():
                    variable = xr.conventions.encode_cf_variable(xr.as_variable(given))
                    if not index:
                        dims, kind = ("case", *variable.dims), variable.dtype
                        kind = h5py.string_dtype() if kind == "O" else kind
                        stored = file.create_variable(name, dims, kind)
                        stored.attrs.update(variable.attrs)
                    file[name][index] = variable.values[()]
            file.attrs.update(attributes())
