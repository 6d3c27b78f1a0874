"""A section as the box that it stands for: one cell wide, between closed sides."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES

OF_BOXES = ("perm_y", "open_south", "open_north")  # inputs that a section has no need of


def flat_box(section: Case, inputs: Collection[str]) -> Case:
    """With those of `OF_BOXES` that are among `inputs`."""
    grid, closed = section.grid, np.zeros((), bool)
    implied = dict(zip(OF_BOXES, (section["perm_h"], closed, closed), strict=True))
    values = {name: implied[name] for name in OF_BOXES if name in inputs} | dict(section.values)
    return replace(
        section,
        grid=Grid(
            geometry="box",
            edges=(grid.edges[0], (0, grid.width), grid.edges[1]),
            time=grid.time,
            wells=grid.wells,
        ),
        values={k: v[..., None, :] if VARIABLES[k].in_space else v for k, v in values.items()},
    )
