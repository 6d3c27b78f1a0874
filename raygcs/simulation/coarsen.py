"""A simulated case on a coarser grid over the same domain, with the same CO2 in it."""

from collections.abc import Callable

import numpy as np

from raygcs.physics.inventory import Inventory
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import Grid, overlaps
from raygcs.schema.variables import VARIABLES
from raygcs.simulation.flow_results import rounded, significant

TINY = 1e-30


def coarsened(fine: Case, grid: Grid) -> Case:
    """Cells need not nest. Pore volume, gaseous mass and dissolved mass are each conserved."""
    summed = _summing(fine.grid, grid)
    bulk, pores = fine.grid.volumes * fine["active"], fine.pore_volumes

    def mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return summed(values * weights) / summed(weights).clip(min=TINY)

    net = summed(bulk) / grid.volumes
    values = {name: fine[name] for name in fine.values if not VARIABLES[name].in_space}
    values |= {"active": net > 1e-9} | _wells(fine, grid)
    for name in {"perm_h", "perm_y", "porosity"} & set(fine.values):
        values[name] = net * mean(fine[name], bulk)
    values["perm_v"] = net / mean(1 / fine["perm_v"].astype(float).clip(min=TINY), bulk).clip(TINY)
    for name in {"cell_depth", "entry_pressure"} & set(fine.values):
        values[name] = mean(fine[name], bulk)
    for name in {"initial_saturation", "pressure_buildup"} & set(fine.values):
        values[name] = mean(fine[name], pores)
    values["pressure_buildup"] = rounded(values["pressure_buildup"])
    coarse = make_case(grid, values)

    before, after = Inventory(fine), Inventory(coarse)
    fine_buildup, buildup = fine["pressure_buildup"], coarse["pressure_buildup"]
    gaseous = summed(before.capacity(fine["saturation"], fine_buildup) * fine["saturation"])
    saturation = mean(fine["saturation"], pores)
    for _ in range(3):  # density depends a little on saturation, through capillary pressure
        saturation = gaseous / after.capacity(saturation, buildup).clip(min=TINY)
    dissolved = summed(before.pore_volumes(fine_buildup) * fine["dissolved"])
    dissolved /= after.pore_volumes(buildup).clip(min=TINY)
    values |= {"saturation": significant(saturation), "dissolved": significant(dissolved)}
    return make_case(grid, values, fine.realisation, fine.parameters, "the coarsened run")


def _summing(fine: Grid, coarse: Grid) -> Callable[[np.ndarray], np.ndarray]:
    """Shares an amount (..., *space) among the coarse cells that each fine cell lies in."""
    pairs = zip(coarse.measures, fine.measures, strict=True)
    shares = [overlaps(new, old) / np.diff(old) for new, old in pairs]

    def summed(amount: np.ndarray) -> np.ndarray:
        for axis, share in enumerate(shares, -len(shares)):
            amount = np.moveaxis(np.moveaxis(amount, axis, -1) @ share.T, -1, axis)
        return amount

    return summed


def _wells(fine: Case, grid: Grid) -> dict[str, np.ndarray]:
    cells = np.nonzero(fine["perforation"])
    owners = tuple(grid.cell_at(i, fine.grid.centres[i][at]) for i, at in enumerate(cells))
    found = {}
    for name in {"perforation", "well_number"} & set(fine.values):
        found[name] = np.zeros(grid.shape)
        found[name][owners] = fine[name][cells]
    return found
