"""A rough two-phase run: each step moves the CO2 along the last fluxes, then solves for pressure.

A simulator iterates until the two agree. One pass is far cheaper, and what it gets wrong is
regular enough for a network to learn.
"""

from typing import NamedTuple

import numpy as np

from raygcs.features import transport
from raygcs.features.injection import Injection
from raygcs.features.medium import Medium
from raygcs.physics.fluids import HEAD

LEAST_MOBILITY = 1e-4  # 1/cP; keeps a face open when each phase would come from where it is not
DAMPING = 1.3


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

    @property
    def dissolved(self) -> np.ndarray:
        """kg in 1 m³ of pores."""
        return np.asarray((1 - self.saturation) * np.minimum(self.content, self.fluid.soluble))

    def advance(self, step: Step) -> None:
        start, last = self.pressure, self._last
        steady = last and all(map(np.array_equal, last[1:], step[1:], strict=True))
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
        state = transport.states(self.rock, fluid, self.content).T
        lift = HEAD * mesh.drop(mesh.depths) * (medium.brine_density - mesh.between(fluid.density))
        links, flux = self._face_flows(state, lift, step.days)
        storage = self._pores / step.days * medium.compressibility(self.pressure, self.saturation)
        produced, injected = np.zeros((2, mesh.size))
        produced[mesh.perforated] = step.brine[mesh.well_of] * self.wells.shares
        rise, entering = self.wells.solve(
            self.pressure - medium.hydrostatic,
            links,
            storage,
            storage * (start - self.pressure) - mesh.outflow(flux) - produced - self.shrinking,
            state[0] + state[1] + LEAST_MOBILITY,
            step.asked / fluid.typical_density,
        )
        self.pressure, self._flux = self.pressure + rise, flux + links * mesh.drop(rise)
        self.capillary, injected[mesh.perforated] = state[2], entering * fluid.typical_density
        faces = mesh.faces, mesh.first, mesh.second, mesh.links
        order = np.argsort(medium.hydrostatic - self.pressure)
        self.flow = transport.Flow(*faces, lift, self._flux, injected, produced, order)

    def _face_flows(
        self, state: np.ndarray, lift: np.ndarray, days: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each face's m³/day for 1 bar more across it, and its flux at today's pressures."""
        medium, mesh = self._medium, self._medium.mesh
        co2, brine, capillary, dissolved = state
        drop = mesh.drop(self.pressure - medium.hydrostatic)
        heavier = HEAD * (1 - medium.brine_density * medium.fluids.dissolved_volume)
        on_co2 = drop + lift + mesh.drop(capillary)
        on_brine = drop - heavier * mesh.between(dissolved) * mesh.drop(mesh.depths)
        co2_up = co2[np.where(on_co2 > 0, mesh.first, mesh.second)]
        brine_up = brine[np.where(on_brine > 0, mesh.first, mesh.second)] + LEAST_MOBILITY
        links = mesh.links * (co2_up + brine_up)
        flux = mesh.links * (co2_up * on_co2 + brine_up * on_brine)

        # In a long step buoyancy and capillarity would push CO2 past its level, and it would slosh.
        # So a change of flux meets the forces that it will have shifted (Kaus et al. 2010).
        layering = (-mesh.drop(co2 / (co2 + brine + 1e-30)) * lift).clip(min=0)
        stiffness = layering + np.abs(mesh.drop(capillary))
        share = 1 / (1 + DAMPING * days * links * stiffness / mesh.between(self._pores))
        return share * links, self._flux + share * (flux - self._flux)

    def _move_co2(self, days: float) -> None:
        medium, typical, dissolved = self._medium, self.fluid.typical_density, self.dissolved
        pores, soluble = medium.pores_at(self.pressure), self.fluid.soluble
        brine = (self.saturation > 0) * (1 - self.saturation)
        weights = self.saturation * pores + self._near_wells
        self.fluid = fluid = medium.fluid_at(self.pressure, self.capillary, weights)
        self.content = transport.advance(
            self.content * self._pores / pores,
            pores / days,
            self.rock,
            fluid._replace(typical_density=typical),
            self.flow,
        )
        gaseous = (self.content - fluid.soluble) / (fluid.density - fluid.soluble)
        self._pores, self.saturation = pores, gaseous.clip(0, medium.room)
        self.rock = medium.rock_after(np.maximum(self.rock.highest, self.saturation))
        freed = 1 / typical - medium.fluids.dissolved_volume  # m³ for each kg that dissolves
        # What the change of pressure dissolved is already in the compressibility.
        dissolved += (self.saturation > 0) * brine * (fluid.soluble - soluble)
        self.shrinking = (self.dissolved - dissolved) * pores / days * freed
