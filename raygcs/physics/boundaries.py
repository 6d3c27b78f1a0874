"""Hydrostatic sides, as a layer of thin, very large cells outside the grid.

They hold their pressure and keep what flows into them, so the CO2 that leaves can be counted.
"""

from dataclasses import dataclass, replace

import numpy as np

from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES, inputs_among

SIDES = {"x": ("open_west", "open_east"), "y": ("open_south", "open_north")}
THICKNESS = 1.0  # m
# Pore volume for each m² of face, mD and day of the run. Pressure there then drifts by about what
# the flow would lose in 10 m more of rock: k t / (10 m · 1e-4/bar · 0.5 cP).
CAPACITY = 17.0
ABSENT_OUTSIDE = ("perforation", "well_number", "initial_saturation")


@dataclass(frozen=True)
class Surrounded:
    case: Case  # the inputs, with the outer cells
    inside: tuple[slice, ...]  # where the original cells are

    @property
    def outer(self) -> np.ndarray:
        outer = np.array(self.case["active"])
        outer[self.inside] = False
        return outer


def open_sides(case: Case) -> list[tuple[int, int]]:
    """For each axis, 1 or 0 for the side before and the side after."""
    sides = (SIDES.get(axis, ("", "")) for axis in case.grid.axes)
    return [(int(case.get(before, 0)), int(case.get(after, 0))) for before, after in sides]


def surrounded(case: Case) -> Surrounded:
    layers = open_sides(case)
    edges = tuple(
        (*[old[0] - THICKNESS] * before, *old, *[old[-1] + THICKNESS] * after)
        for old, (before, after) in zip(case.grid.edges, layers, strict=True)
    )
    grid = case.grid.model_copy(update={"edges": edges})
    values = {name: case[name] for name in inputs_among(case.values)}
    for name in (name for name in values if VARIABLES[name].in_space):
        values[name] = np.pad(
            values[name], layers, "constant" if name in ABSENT_OUTSIDE else "edge"
        )
    inside = tuple(slice(b, b + size) for (b, _), size in zip(layers, case.grid.shape, strict=True))

    pores = grid.volumes / THICKNESS * CAPACITY * values["perm_h"] * grid.time[-1]
    values["cell_volume"] = pores / values["porosity"].clip(min=1e-9)
    values["cell_volume"][inside] = case.volumes
    return Surrounded(replace(case, grid=grid, values=values), inside)
