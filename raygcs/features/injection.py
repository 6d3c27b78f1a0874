"""The pressure equation with its wells, which inject at their rate or at their limit."""

from typing import NamedTuple

import numpy as np

from raygcs.features.medium import Medium, at
from raygcs.physics.compiling import compiled
from raygcs.physics.fluids import HEAD
from raygcs.physics.network_solve import solver_for
from raygcs.schema import wells

TOLERANCE, MAX_SWITCHES = 1e-6, 4
FIRM = 1e9  # what holds a well at its limit, in units of its connections' conductance


class Wells(NamedTuple):
    """Pressures are in bar above hydrostatic. A well's is that at its top open cell."""

    cells: np.ndarray  # these four by connection
    well_of: np.ndarray
    links: np.ndarray
    is_open: np.ndarray
    limits: np.ndarray  # these three by well
    pressures: np.ndarray
    held: np.ndarray  # at its limit


class Injection:
    def __init__(self, medium: Medium) -> None:
        self._medium, mesh, self.count = medium, medium.mesh, wells.count(medium.case)
        cells, well_of, self._at_tops = (
            mesh.perforated,
            mesh.well_of,
            medium.hydrostatic[medium.tops],
        )
        self.pressures, self.held = np.zeros(self.count), np.zeros(self.count, bool)
        connections = cells, well_of, mesh.well_links, np.ones(len(cells), bool)
        self._wells = Wells(*connections, medium.limits - self._at_tops, self.pressures, self.held)
        self._heads = HEAD * (mesh.depths[cells] - mesh.depths[medium.tops][well_of])
        self.shares = mesh.well_links / self.by_well(mesh.well_links)[well_of]
        self._solve = solver_for(
            np.concatenate([mesh.first, cells]),
            np.concatenate([mesh.second, mesh.size + well_of]),
            np.concatenate([np.arange(mesh.size), medium.tops]),  # a well lies among its cells
        )

    def by_well(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._medium.mesh.well_of, values, self.count)

    def solve(
        self,
        pressure: np.ndarray,
        links: np.ndarray,
        storage: np.ndarray,
        inflow: np.ndarray,
        mobility: np.ndarray,
        asked: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cells' rise in a step, and the m³/day through each connection.

        `inflow` is what each cell would gain, but for the wells, if no pressure changed.
        """
        medium, own = self._medium, self._wells
        lighter = medium.brine_density - at(
            medium.fluids.co2_density, self._at_tops + own.pressures
        )
        opposing = pressure[own.cells] + lighter[own.well_of] * self._heads
        for _ in range(MAX_SWITCHES):
            conductance, grounding, gains, tolerance = _equations(
                own, opposing, storage, inflow, mobility, asked
            )
            rise = self._solve(np.concatenate([links, conductance]), grounding, gains, tolerance)
            entering, switched = _settle(own, opposing, conductance, rise, asked)
            if not switched:
                break
        return rise[: len(pressure)], entering


@compiled
def _equations(
    own: Wells,
    opposing: np.ndarray,
    storage: np.ndarray,
    inflow: np.ndarray,
    mobility: np.ndarray,
    asked: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """The connections' conductances, and the grounding, gains and tolerance of cells and wells."""
    size, total, conductance = len(inflow), np.zeros(len(asked)), np.zeros(len(own.cells))
    grounding, gains = np.concatenate((storage, total)), np.concatenate((inflow, asked))
    for well in range(len(asked)):
        own.held[well] &= asked[well] > 0
        if own.held[well]:
            own.pressures[well] = own.limits[well]
    for k in range(len(own.cells)):
        cell, well = own.cells[k], own.well_of[k]
        conductance[k] = own.links[k] * mobility[k] * (own.is_open[k] and asked[well] > 0)
        entering = conductance[k] * (own.pressures[well] - opposing[k])
        gains[cell] += entering
        gains[size + well] -= entering
        total[well] += conductance[k]
    for well in range(len(asked)):
        if own.held[well] or total[well] <= 0:
            gains[size + well], grounding[size + well] = 0, FIRM * (total[well] + 1)
    return conductance, grounding, gains, TOLERANCE * (np.abs(gains).max() + asked.sum()) + 1e-12


@compiled
def _settle(
    own: Wells, opposing: np.ndarray, conductance: np.ndarray, rise: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, bool]:
    """What enters through each connection, and whether to solve again: nothing flows back into a
    well, and none passes its rate or its limit."""
    count, switched = len(asked), False
    rates, forward, best = np.zeros((3, count))
    drawdown, entering = np.empty((2, len(own.cells)))
    for well in range(count):
        own.pressures[well] += 0 if own.held[well] else rise[len(rise) - count + well]
    for k, well in enumerate(own.well_of):
        drawdown[k] = own.pressures[well] - opposing[k] - rise[own.cells[k]]
        rates[well] += conductance[k] * drawdown[k]
        forward[well] += conductance[k] * max(drawdown[k], 0.0)
        best[well] = max(best[well], drawdown[k])
    for k, well in enumerate(own.well_of):
        excess = max(forward[well] / (asked[well] + 1e-30), 1.0)
        entering[k] = conductance[k] * max(drawdown[k], 0.0) / excess
    if asked.sum() == 0:
        return entering, False
    for well in range(count):
        over = (
            rates[well] < asked[well] if own.held[well] else own.pressures[well] > own.limits[well]
        )
        held = over and asked[well] > 0
        switched, own.held[well] = switched or held != own.held[well], held
    for k, well in enumerate(own.well_of):
        is_open = drawdown[k] > 0 or not (own.held[well] or best[well] > 0)
        switched, own.is_open[k] = switched or is_open != own.is_open[k], is_open
    return entering, switched
