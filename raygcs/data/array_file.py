"""An array file as checked cases."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import cast

from raygcs.data.array_sources import ArraySource, open_source
from raygcs.errors import InputError, unknown
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import AXES, Geometry, Grid
from raygcs.schema.variables import REQUIRED, SPLITS, VARIABLES, Split

EDGES = {name: tuple(f"{axis}_edges" for axis in axes) for name, axes in AXES.items()}
UNITS = {name: variable.unit for name, variable in VARIABLES.items()}
UNITS |= {"time": "days"} | dict.fromkeys((*EDGES["radial"], *EDGES["box"], "width"), "m")

# Patterns for a lower-cased unit with its spaces removed.
SPELLINGS = {
    "1": r"1|-|fraction|dimensionless|none|m\^?3/m\^?3",
    "mD": r"md|millidarc(y|ies|ys)",
    "Mt/yr": r"(mt|megatonnes?)(/(yr|y|a|year)|(yr|a)\^?-1|pa)",
    "bar": r"bar[as]?",
    "degC": r"(°|deg(rees?)?_?)?c(elsius)?",
    "kg/m3": r"kg(/m\^?[3³]|m\^?-3)",
    "days": r"(d|days?)(since.*)?",
    "yr": r"yr?|a|years?",
    "m": r"m|met(er|re)s?",
    "m3": r"m\^?[3³]",
    "m3/day": r"s?m\^?[3³]/d(ay)?",
    "bar/km": r"bar/km",
    "Mt": r"mt|megatonnes?",
}


class ArrayFile:
    """Names, shapes and units are checked on opening; values as the cases are read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._opened() as source:
            geometry = _geometry(source)
            self._check_names(source, geometry)
            self.variables = tuple(name for name in VARIABLES if name in source.shapes)
            self.grid = self._read_grid(source, geometry)
            self.splits = self._read_splits(source, self._count_cases(source))

    def __len__(self) -> int:
        return len(self.splits)

    def __iter__(self) -> Iterator[Case]:
        with self._opened() as source:
            arrays = zip(*(source.by_case(name) for name in self.variables), strict=True)
            for index, values in enumerate(arrays):
                named = dict(zip(self.variables, values, strict=True))
                yield make_case(self.grid, named, index, place=f"{self.path}, case={index}")

    @contextmanager
    def _opened(self) -> Iterator[ArraySource]:
        try:
            with closing(open_source(self.path)) as source:
                yield source
        except InputError:
            raise
        except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            cause = str(error).split(". ")[0].splitlines()[0]
            raise InputError(
                f"{self.path} cannot be read as a whole .npz or NetCDF file: {cause}."
            ) from None

    def _check_names(self, source: ArraySource, geometry: Geometry) -> None:
        needed = (*REQUIRED[geometry], *EDGES[geometry], "time")
        if missing := [name for name in needed if name not in source.shapes]:
            raise InputError(
                f"{self.path} lacks {', '.join(missing)}. It holds: {', '.join(source.shapes)}."
            )
        for name, expected in UNITS.items():
            stated = source.unit(name) if name in source.shapes else None
            if stated and not re.fullmatch(SPELLINGS[expected], stated.lower().replace(" ", "")):
                raise InputError(f"{self.path}: {name} is in {stated!r}. Convert it to {expected}.")

    def _read_grid(self, source: ArraySource, geometry: Geometry) -> Grid:
        edges = [source.whole(name).tolist() for name in EDGES[geometry]]
        values = {"geometry": geometry, "edges": edges, "time": source.whole("time").tolist()}
        if geometry == "section" and "width" in source.shapes:
            values["width"] = source.whole("width").tolist()
        for name in self.variables:
            variable, shape = VARIABLES[name], source.shapes[name]
            if variable.by_well and len(shape) == 2 + variable.in_time:
                values["wells"] = shape[-1]
        return Grid.parse(values, self.path)

    def _count_cases(self, source: ArraySource) -> int:
        count = (source.shapes["rate"] or (0,))[0]
        if not count:
            raise InputError(f"{self.path}: rate must list one value for each of 1 or more cases.")
        for name in self.variables:
            variable = VARIABLES[name]
            if source.shapes[name] != (expected := (count, *variable.shape(self.grid))):
                dims = ", ".join(("case", *variable.dims(self.grid)))
                raise InputError(
                    f"{self.path}: {name} has shape {source.shapes[name]}; by rate, time and the "
                    f"edges, ({dims}) is {expected}."
                )
        return count

    def _read_splits(self, source: ArraySource, count: int) -> list[Split]:
        if "split" not in source.shapes:
            return ["train"] * count
        if source.shapes["split"] != (count,):
            raise InputError(
                f"{self.path}: split has shape {source.shapes['split']} for {count} cases."
            )
        splits = [name.strip().lower() for name in source.whole("split").astype(str).tolist()]
        for name in set(splits) - set(SPLITS):
            raise InputError(f"{self.path}: {unknown('split', name, list(SPLITS))}")
        return cast(list[Split], splits)


def _geometry(source: ArraySource) -> Geometry:
    if "y_edges" in source.shapes or len(source.shapes.get("porosity", ())) == 4:
        return "box" if "r_edges" not in source.shapes else "radial"
    return "section" if "x_edges" in source.shapes else "radial"
