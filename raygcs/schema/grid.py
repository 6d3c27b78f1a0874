"""The cells and report times that the cases of a dataset share."""

from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from raygcs.records import Record

AXES = {"radial": ("z", "r")}
MAX_VALUES = 50_000_000  # cells × times of one field; the published grid has 460,800


class Grid(Record):
    """Cell edges in m along each axis, top row first, and report times in days."""

    geometry: Literal["radial"] = "radial"
    edges: tuple[tuple[float, ...], ...]
    time: tuple[float, ...]

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        for axis, edges in zip(self.axes, self.edges, strict=True):
            if len(edges) < 2 or np.any(np.diff(edges) <= 0):
                raise ValueError(f"{axis}_edges must hold two or more increasing values")
        if self.edges[-1][0] < 0:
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
    def volumes(self) -> np.ndarray:
        """Bulk volume of each cell, m³."""
        z, r = self.edges
        return np.outer(np.diff(z), np.pi * np.diff(np.square(r)))

    def matches(self, other: "Grid") -> bool:
        """The same cells and times, up to the rounding of a float32 file."""
        pairs = zip((*self.edges, self.time), (*other.edges, other.time), strict=True)
        return self.geometry == other.geometry and all(
            len(ours) == len(theirs) and np.allclose(ours, theirs, rtol=1e-5, atol=1e-6)
            for ours, theirs in pairs
        )
