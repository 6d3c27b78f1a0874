"""The named arrays of a .npz or NetCDF file, read one case at a time."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Protocol

import numpy as np
from numpy.lib import format as npy

from raygcs.errors import InputError


class ArraySource(Protocol):
    shapes: dict[str, tuple[int, ...]]

    def unit(self, name: str) -> str | None: ...

    def whole(self, name: str) -> np.ndarray: ...

    def by_case(self, name: str) -> Iterator[np.ndarray]: ...

    def close(self) -> None: ...


class Npz:
    """`np.load` would hold a whole array, and one of these can be larger than memory."""

    def __init__(self, path: Path) -> None:
        self._archive = zipfile.ZipFile(path)
        self.shapes = {}
        for member in self._archive.namelist():
            if member.endswith(".npy"):
                with self._archive.open(member) as file:
                    self.shapes[member.removesuffix(".npy")] = self._header(file)[0]

    def unit(self, name: str) -> None:
        return None

    def whole(self, name: str) -> np.ndarray:
        with self._archive.open(f"{name}.npy") as file:
            if self._header(file)[2].hasobject:
                raise ValueError(f"{name} is pickled; save it as numbers or with .astype(str)")
            file.seek(0)
            return npy.read_array(file)

    def by_case(self, name: str) -> Iterator[np.ndarray]:
        with self._archive.open(f"{name}.npy") as file:
            (count, *shape), column_major, dtype = self._header(file)
            if column_major or dtype.hasobject:  # a case's values are not together
                yield from self.whole(name)
                return
            for _ in range(count):
                data = file.read(int(np.prod(shape)) * dtype.itemsize)
                yield np.frombuffer(data, dtype).reshape(shape)

    def close(self) -> None:
        self._archive.close()

    @staticmethod
    def _header(file: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype]:
        short = npy.read_magic(file) == (1, 0)
        return (npy.read_array_header_1_0 if short else npy.read_array_header_2_0)(file)


class NetCdf:
    """Dimensions that have the standard names may come in any order."""

    def __init__(self, path: Path) -> None:
        import xarray as xr  # slow to import, and most commands read no NetCDF

        opened = xr.open_dataset(path, cache=False, decode_times=False, decode_timedelta=False)
        self.close, self._variables = opened.close, opened.variables
        self._order = {
            str(name): self._standard_order(variable.dims)
            for name, variable in opened.variables.items()
        }
        self.shapes = {
            name: tuple(opened.sizes[dim] for dim in dims) for name, dims in self._order.items()
        }

    def unit(self, name: str) -> str | None:
        unit = self._variables[name].attrs.get("units")
        return None if unit is None else str(unit)

    def whole(self, name: str) -> np.ndarray:
        return np.asarray(self._variables[name].values)

    def by_case(self, name: str) -> Iterator[np.ndarray]:
        case, *others = self._order[name]
        for index in range(self.shapes[name][0]):
            yield self._variables[name].isel({case: index}).load().transpose(*others).values

    @staticmethod
    def _standard_order(dims: tuple[object, ...]) -> list[str]:
        standard = [dim for dim in ("case", "time", "well", "z", "y", "x", "r") if dim in dims]
        others = iter(standard)
        return [next(others) if dim in standard else str(dim) for dim in dims]


def open_source(path: Path) -> ArraySource:
    if not path.is_file():
        raise InputError(f"{path} does not exist. Give a .npz or NetCDF file.")
    return Npz(path) if path.suffix.lower() == ".npz" else NetCdf(path)
