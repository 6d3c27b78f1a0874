"""The cells and report times that the cases of a dataset share."""

from collections.abc import Sequence
from functools import reduce
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from raygcs.records import Record

Geometry = Literal["radial", "section", "box"]
AXES: dict[Geometry, tuple[str, ...]] = {
    "radial": ("z", "r"),
    "section": ("z", "x"),
    "box": ("z", "y", "x"),
}
MAX_WELLS = 1000
MAX_VALUES = 50_000_000  # cells × times of one field; the published grid has 460,800


class Grid(Record):
    """Cell edges in m along each axis, top row first, and report times in days."""

    geometry: Geometry = "radial"
    edges: tuple[tuple[float, ...], ...]
    time: tuple[float, ...]
    width: float = Field(default=1, gt=0)  # m, of a section
    wells: int = Field(default=0, ge=0, le=MAX_WELLS)  # the well axis's length; 0 for no such axis

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        for axis, edges in zip(self.axes, self.edges, strict=True):
            if len(edges) < 2 or np.any(np.diff(edges) <= 0):
                raise ValueError(f"{axis}_edges must hold two or more increasing values")
        if self.geometry == "radial" and self.edges[-1][0] < 0:
            raise ValueError("r_edges must not be negative")
        if not self.time or self.time[0] <= 0 or np.any(np.diff(self.time) <= 0):
            raise ValueError("time must hold increasing days after the start of injection, above 0")
        if np.prod(self.shape, dtype=float) * len(self.time) > MAX_VALUES:
            raise ValueError(f"a grid of {self} is past the limit of {MAX_VALUES:,} values a field")
        return self

    def __str__(self) -> str:
        return f"{'×'.join(map(str, self.shape))} cells and {len(self.time)} times"

    @property
    def axes(self) -> tuple[str, ...]:
        return AXES[self.geometry]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(edges) - 1 for edges in self.edges)

    @property
    def centres(self) -> tuple[np.ndarray, ...]:
        return tuple((np.array(edges[:-1]) + edges[1:]) / 2 for edges in self.edges)

    @property
    def measures(self) -> list[np.ndarray]:
        """Each axis's edges, in the coordinate whose differences multiply to a volume."""
        *others, last = (np.array(edges) for edges in self.edges)
        return [*others, np.pi * last**2 if self.geometry == "radial" else self.width * last]

    @property
    def volumes(self) -> np.ndarray:
        """Bulk volume of each cell, m³."""
        return reduce(np.multiply.outer, map(np.diff, self.measures))

    def along(self, axis: int, values: np.ndarray) -> np.ndarray:
        """One value for each cell of an axis, shaped to broadcast against a field."""
        return values.reshape(-1, *[1] * (len(self.axes) - 1 - axis % len(self.axes)))

    def cell_at(self, axis: int, position: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.digitize(position, self.edges[axis][1:-1]))

    def matches(self, other: Grid) -> bool:
        """The same cells and times, up to the rounding of a float32 file."""
        return self == other or (self.same_cells(other) and self.same_times(other))

    def same_times(self, other: Grid) -> bool:
        return _close(self.time, other.time)

    def unlike(self, other: Grid) -> str:
        """What this grid has, for a message that says that it does not match `other`."""
        if self.geometry != other.geometry:
            return f"the geometry {self.geometry}"
        return str(self) if str(self) != str(other) else "other edges or times"

    def same_cells(self, other: Grid) -> bool:
        return (
            self.geometry == other.geometry
            and _close([self.width], [other.width])
            and all(map(_close, self.edges, other.edges, strict=True))
        )


def overlaps(edges: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The length that each cell of `edges` shares with each cell of `other`."""
    shared = np.minimum.outer(edges[1:], other[1:]) - np.maximum.outer(edges[:-1], other[:-1])
    return np.asarray(shared.clip(min=0))


def _close(ours: Sequence[float], theirs: Sequence[float]) -> bool:
    return len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-5, atol=1e-6)
