"""A case's active cells as a list, with the faces between them and the wells' connections."""

from typing import Any

import numpy as np

from raygcs.physics.conductance import DARCY, to_next_cell, to_well
from raygcs.schema import wells
from raygcs.schema.case import Case

LEAST_PORES = 1e-6  # m³


class Mesh:
    """A face joins its `first` cell to a later, `second` one. Links are in cP·m³/(day·bar)."""

    def __init__(self, case: Case) -> None:
        self.shape = case.grid.shape
        self.where: tuple[Any, ...] = np.nonzero(case["active"].T)[::-1]  # down each column first
        self.size = len(self.where[0])
        self.pores = self.listed(case.pore_volumes).clip(min=LEAST_PORES)
        self.depths = self.listed(case.depths)

        numbers, axes = np.zeros(self.shape, int), range(len(self.shape))
        numbers[self.where] = np.arange(self.size)
        links = np.column_stack([self.listed(to_next_cell(case, axis)) for axis in axes])
        beyond = np.column_stack([np.roll(numbers, -1, axis)[self.where] for axis in axes])
        self.first, along = np.divmod(np.flatnonzero(links), len(axes))
        self.second, self.links = beyond[links > 0], DARCY * links[links > 0]

        # (cell, side): its face after and its face before, along each axis in turn, or −1.
        self.faces = np.full((self.size, 2 * len(axes)), -1)
        for side, cells in enumerate((self.first, self.second)):
            self.faces[cells, 2 * along + side] = np.arange(len(cells))

        links = DARCY * self.listed(to_well(case))
        self.perforated = np.flatnonzero(links > 0)
        self.well_links = links[self.perforated]
        self.well_of = wells.numbers(case)[self.where][self.perforated] - 1

    def listed(self, field: np.ndarray) -> np.ndarray:
        """(*space), or one value for all, to (cell,)."""
        return np.asarray(np.broadcast_to(field, self.shape)[self.where], float)

    def placed(self, values: np.ndarray) -> np.ndarray:
        """(..., cell) to (..., *space), with zero outside the reservoir."""
        field = np.zeros((*values.shape[:-1], *self.shape), values.dtype)
        field[..., *self.where] = values
        return field

    def drop(self, values: np.ndarray) -> np.ndarray:
        """(face,): the first cell's value less the second's."""
        return np.asarray(values[self.first] - values[self.second])

    def outflow(self, flux: np.ndarray) -> np.ndarray:
        """(cell,): net, of a flux through each face."""
        return np.bincount(self.first, flux, self.size) - np.bincount(self.second, flux, self.size)
