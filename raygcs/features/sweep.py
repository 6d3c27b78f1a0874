"""A rough two-phase run: each step moves the CO2 along the last fluxes, then solves for pressure.

A simulator iterates until the two agree. One pass is far cheaper, and what it gets wrong is
regular enough for a network to learn.
"""

from typing import NamedTuple

import numpy as np

from raygcs.features import cells, transport
from raygcs.features.faces import LEAST_MOBILITY, face_flows
from raygcs.features.injection import Injection
from raygcs.features.medium import Medium


class Step(NamedTuple):
    days: float
    asked: np.ndarray  # (well,): kg/day of CO2
    brine: np.ndarray  # (well,): m³/day produced


class Sweep:
    """The state of every cell, which `advance` moves on."""

    flow: transport.Flow

    def __init__(self, medium: Medium) -> None:
        self._medium, mesh = medium, medium.mesh
        self.wells = Injection(medium)
        self.pressure, self.content = medium.initial_pressure, medium.initial_content
        self.saturation = medium.initial_saturation
        self.injected = np.zeros(self.wells.count)  # kg
        self.rock = medium.rock_after(self.saturation)
        self.capillary = medium.capillary_curves[:, 0]

        self._near_wells = np.full(mesh.size, 1e-12)
        self._near_wells[mesh.perforated] = 1e-3
        self.fluid = medium.fluid_at(self.pressure, self.capillary, self._near_wells)
        self._pores, self._flux = medium.pores_at(self.pressure), np.zeros(len(mesh.links))
        self.shrinking = np.zeros(mesh.size)  # m³/day, as CO2 dissolves
        self._last: Step | None = None

    def advance(self, step: Step) -> None:
        start, last = self.pressure, self._last
        steady = last and (last.asked == step.asked).all() and (last.brine == step.brine).all()
        if last and not steady:
            kept = min(1, step.asked.sum() / (last.asked.sum() + 1e-30))
            self._flux, self.shrinking = kept * self._flux, kept * self.shrinking
        if not steady or self.wells.held.any():
            self._solve_pressure(step, start)
        through = self.flow.injected[self._medium.mesh.perforated]
        self.injected, self._last = self.injected + step.days * self.wells.by_well(through), step
        self._move_co2(step.days)
        self._solve_pressure(step, start)

    def _solve_pressure(self, step: Step, start: np.ndarray) -> None:
        medium, mesh, fluid = self._medium, self._medium.mesh, self.fluid
        state = transport.states(self.rock, fluid, self.content)
        above, pores = self.pressure - medium.hydrostatic, self._pores / step.days
        lift, links, flux, outflow = face_flows(
            medium.faces, above, state, fluid.density, pores, self._flux
        )
        storage = pores * cells.compressibility(medium.tables, self.pressure, self.saturation)
        produced, injected = np.zeros((2, mesh.size))
        produced[mesh.perforated] = step.brine[mesh.well_of] * self.wells.shares
        at_wells = state[mesh.perforated]
        rise, entering = self.wells.solve(
            above,
            links,
            storage,
            storage * (start - self.pressure) - outflow - produced - self.shrinking,
            at_wells[:, 0] + at_wells[:, 1] + LEAST_MOBILITY,
            step.asked / fluid.typical_density,
        )
        self.pressure, self._flux = self.pressure + rise, flux + links * mesh.drop(rise)
        self.capillary, injected[mesh.perforated] = (
            state[:, 2].copy(),
            entering * fluid.typical_density,
        )
        faces = mesh.faces, mesh.first, mesh.second, mesh.links
        order = (medium.hydrostatic - self.pressure).argsort()
        self.flow = transport.Flow(*faces, lift, self._flux, injected, produced, order)

    def _move_co2(self, days: float) -> None:
        medium, typical = self._medium, self.fluid.typical_density
        before = cells.Holding(self.content, self.fluid.soluble, self.saturation)
        pores = medium.pores_at(self.pressure)
        weights, storage = self.saturation * pores + self._near_wells, pores / days
        self.fluid = fluid = medium.fluid_at(self.pressure, self.capillary, weights)
        self.content = transport.advance(
            self.content * self._pores / pores,
            storage,
            self.rock,
            fluid._replace(typical_density=typical),
            self.flow,
        )
        self.saturation, dissolved = cells.split(
            self.content, fluid.density, fluid.soluble, medium.room, before
        )
        self._pores = pores
        self.rock = medium.rock_after(np.maximum(self.rock.highest, self.saturation))
        freed = 1 / typical - medium.fluids.dissolved_volume  # m³ for each kg that dissolves
        self.shrinking = dissolved * storage * freed
