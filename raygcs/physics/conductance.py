"""Steady single-phase conductances, in mD·m. They are zero outside the reservoir."""

import numpy as np

from raygcs.schema.case import Case
from raygcs.schema.radial_grid import WELL_RADIUS

DARCY = 0.00852702  # mD·m to cP·m³/(day·bar)


def pressure_radii(edges: np.ndarray) -> np.ndarray:
    """Where a logarithmic pressure profile takes its volume average in each ring."""
    moment = np.diff(edges**2 * np.log(edges)) / np.diff(edges**2)
    return np.asarray(np.exp(moment - 0.5))


def to_next_cell(case: Case, axis: int) -> np.ndarray:
    """A field: from each cell to the one after it along an axis."""
    backward, forward = _half_cells(case, axis)
    beyond = np.roll(backward, -1, axis)
    links = forward * beyond / np.maximum(forward + beyond, np.finfo(float).tiny)
    np.moveaxis(links, axis, 0)[-1] = 0
    if axis:
        # Along a dipping bed the path is longer, and the bed thinner than it is tall.
        run = case.grid.along(axis, np.diff(case.grid.centres[axis], append=np.inf))
        links /= 1 + ((np.roll(case.depths, -1, axis) - case.depths) / run) ** 2
    return np.asarray(links)


def to_well(case: Case) -> np.ndarray:
    """A field: from a vertical well's wall to each open cell. Peaceman's (1983), if Cartesian."""
    grid = case.grid
    if grid.geometry == "radial":
        return np.asarray(_half_cells(case, 1)[0] * case["perforation"])
    dz, *across, dx = (grid.along(i, np.diff(edges)) for i, edges in enumerate(grid.edges))
    dy = across[0] if across else grid.width
    root_x, root_y = (np.sqrt(_permeability(case, axis).clip(min=1e-12)) for axis in "xy")
    radius = 0.28 * np.hypot(root_y * dx, root_x * dy) / (root_x + root_y)
    links = 2 * np.pi * root_x * root_y * dz / np.log(radius / WELL_RADIUS)
    return np.asarray(links * case["perforation"])


def _half_cells(case: Case, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """From each cell's centre to its face before, and to its face after."""
    grid, edges = case.grid, np.array(case.grid.edges[axis])
    permeability = _permeability(case, grid.axes[axis])
    if grid.axes[axis] != "r":
        half = 2 * permeability * grid.volumes / grid.along(axis, np.diff(edges)) ** 2
        return half, half
    ring, radius = 2 * np.pi * permeability * np.diff(grid.edges[0])[:, None], pressure_radii(edges)
    return ring / np.log(radius / edges[:-1]), ring / np.log(edges[1:] / radius)


def _permeability(case: Case, axis: str) -> np.ndarray:
    name = {"z": "perm_v", "y": "perm_y"}.get(axis, "perm_h")
    return case.get(name, case["perm_h"]).astype(float)
