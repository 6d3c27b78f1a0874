"""A box's two-dimensional stand-in, made as `simulate paired` makes it."""

import numpy as np

from raygcs.physics.plume import section_index
from raygcs.schema import wells
from raygcs.schema.case import Case, make_case
from raygcs.schema.flat_box import OF_BOXES
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES


def has_section(box: Case) -> bool:
    """Wells that share an x would share a cell."""
    tops = wells.top_cells(box).values()
    return len({cell[-1] for cell in tops}) == len(tops)


def section_of(box: Case, grid: Grid) -> Case:
    """The row of cells through the first well, as wide as the box, with every well moved to it."""
    row = section_index(box)
    values = {
        name: values[row] if VARIABLES[name].in_space else values
        for name, values in box.values.items()
        if name not in OF_BOXES
    }
    numbers: np.ndarray = box["well_number"].max(axis=1)
    values |= {"well_number": numbers, "perforation": numbers > 0}
    return make_case(grid, values, box.realisation, box.parameters)
