"""The pressure equation with its wells, which inject at their rate or at their limit."""

import numpy as np

from raygcs.features.medium import Medium, at
from raygcs.physics.fluids import HEAD
from raygcs.physics.network_solve import potentials
from raygcs.schema import wells

TOLERANCE, MAX_SWITCHES = 1e-6, 4
FIRM = 1e9  # what holds a well at its limit, in units of its connections' conductance


class Injection:
    """Pressures here are in bar above hydrostatic. A well's is that at its top open cell."""

    def __init__(self, medium: Medium) -> None:
        self._medium, mesh, self.count = medium, medium.mesh, wells.count(medium.case)
        self.tops, self.limits = medium.tops, medium.limits - medium.hydrostatic[medium.tops]
        self.pressures = np.zeros(self.count)
        self._open, self.held = np.ones(len(mesh.perforated), bool), np.zeros(self.count, bool)
        self.shares = mesh.well_links / self.by_well(mesh.well_links)[mesh.well_of]
        self._ends = (
            np.concatenate([mesh.first, mesh.perforated]),
            np.concatenate([mesh.second, mesh.size + mesh.well_of]),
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
        medium, mesh = self._medium, self._medium.mesh
        cells, well = mesh.perforated, mesh.well_of
        density = at(medium.fluids.co2_density, medium.hydrostatic[self.tops] + self.pressures)
        below_top = mesh.depths[cells] - mesh.depths[self.tops][well]
        opposing = pressure[cells] + HEAD * (medium.brine_density - density[well]) * below_top
        possible = mesh.well_links * mobility[cells] * (asked[well] > 0)
        self.held &= asked > 0

        for _ in range(MAX_SWITCHES):
            conductance, start = possible * self._open, self.pressures
            start = np.where(self.held, self.limits, start)
            entering, total = conductance * (start[well] - opposing), self.by_well(conductance)
            free = (total > 0) & ~self.held
            gains = np.concatenate([inflow, free * (asked - self.by_well(entering))])
            gains[cells] += entering
            grounding = np.concatenate([storage, ~free * FIRM * (total + 1)])
            tolerance = TOLERANCE * (float(np.abs(gains).max()) + asked.sum()) + 1e-12
            both = np.concatenate([links, conductance])
            rise = potentials(*self._ends, both, grounding, gains, tolerance)
            self.pressures = np.where(free, start + rise[mesh.size :], start)
            drawdown = self.pressures[well] - opposing - rise[cells]
            entering = conductance * drawdown
            if not asked.any() or not self._switched(drawdown, self.by_well(entering), asked):
                break
        entering = entering.clip(min=0)
        excess = np.maximum(self.by_well(entering) / (asked + 1e-30), 1)
        return rise[: mesh.size], entering / excess[well]

    def _switched(self, drawdown: np.ndarray, rates: np.ndarray, asked: np.ndarray) -> bool:
        """Nothing flows back into a well, and none passes its rate or its limit."""
        well = self._medium.mesh.well_of
        held = np.where(self.held, rates < asked, self.pressures > self.limits) & (asked > 0)
        stuck = ~held & (self.by_well(drawdown > 0) == 0)
        opened = (drawdown > 0) | stuck[well]
        changed = (held != self.held).any() or (opened != self._open).any()
        self.held, self._open = held, opened
        return bool(changed)
