"""One implicit step of CO2 along a known total flux, solved cell by cell from upstream down.

Each cell's unknown is its content: the CO2 in its pores, dissolved and gaseous, in kg/m³.
"""

from typing import NamedTuple

import numpy as np

from raygcs.physics.compiling import compiled, inlined

MAX_SWEEPS, MAX_TRIALS, SWEEPS_PER_MENDING = 60, 12, 10
SETTLED_STORE, SETTLED_FLOW = 3e-4, 2e-5  # of a cell's capacity, and of what flows through it
FIRST_TRIAL = 0.02  # of a cell's capacity
TINY = 1e-30


class Rock(NamedTuple):
    """Curves are evenly spaced tables, from no CO2 to `room`."""

    room: float  # the highest saturation
    co2_curve: np.ndarray  # relative permeability
    brine_curve: np.ndarray
    capillary_curves: np.ndarray  # (cell, point), bar
    initial: np.ndarray  # each cell's saturation at the start, which is immobile
    highest: np.ndarray  # so far
    residual: np.ndarray  # what would stay if brine returned


class Fluid(NamedTuple):
    """By cell. Volumes of flowing CO2 are all taken at `typical_density`."""

    density: np.ndarray  # kg/m³, of CO2
    soluble: np.ndarray  # kg of CO2 in 1 m³ of saturated brine
    co2_fluidity: np.ndarray  # 1/cP
    brine_fluidity: float
    typical_density: float


class Flow(NamedTuple):
    faces: np.ndarray  # these four as in `Mesh`
    first: np.ndarray
    second: np.ndarray
    links: np.ndarray
    lift: np.ndarray  # (face,): bar of buoyancy towards the second cell
    flux: np.ndarray  # (face,): m³/day of both phases
    injected: np.ndarray  # (cell,): kg/day of CO2
    produced: np.ndarray  # (cell,): m³/day of both phases
    order: np.ndarray  # of the cells, from upstream down


@inlined
def _looked_up(table: np.ndarray, share: float) -> float:
    position = min(max(share, 0.0), 1.0 - 1e-9) * (len(table) - 1)
    below = int(position)
    return table[below] + (position - below) * (table[below + 1] - table[below])


@inlined
def _state(rock: Rock, fluid: Fluid, cell: int, content: float) -> tuple[float, ...]:
    soluble, highest = fluid.soluble[cell], rock.highest[cell]
    saturation = max(content - soluble, 0.0) / (fluid.density[cell] - soluble)
    flowing = saturation - rock.initial[cell]
    if saturation < highest:  # Killough's scanning curve
        free = (saturation - rock.residual[cell]) / max(highest - rock.residual[cell], 1e-9)
        flowing = free * (highest - rock.initial[cell])
    co2 = _looked_up(rock.co2_curve, flowing / max(rock.room - rock.initial[cell], 1e-9))
    return (
        co2 * fluid.co2_fluidity[cell],
        _looked_up(rock.brine_curve, saturation / rock.room) * fluid.brine_fluidity,
        _looked_up(rock.capillary_curves[cell], saturation / rock.room),
        min(content, soluble),
    )


@compiled
def states(rock: Rock, fluid: Fluid, content: np.ndarray) -> np.ndarray:
    """(cell, 4): CO2's and the brine's mobility, capillary pressure, and CO2 in 1 m³ of brine."""
    found = np.empty((len(content), 4))
    for i in range(len(content)):
        found[i, 0], found[i, 1], found[i, 2], found[i, 3] = _state(rock, fluid, i, content[i])
    return found


@inlined
def _co2_flux(
    total: float, pull: float, co2: float, brine: float, co2_beyond: float, brine_beyond: float
) -> float:
    """For a total flux of zero or more, each phase from its own upstream (Brenier, Jaffré 1991)."""
    if pull > 0 and total < pull * co2:
        brine = brine_beyond
    elif total < -pull * brine:
        co2 = co2_beyond
    return co2 * (total + brine * pull) / (co2 + brine + TINY)


@inlined
def _leaving(
    cell: int, content: float, state: np.ndarray, rock: Rock, fluid: Fluid, flow: Flow
) -> tuple[float, float]:
    """kg/day of CO2 that would leave the cell at this content: net, and through all its faces."""
    co2, brine, capillary, dissolved = _state(rock, fluid, cell, content)
    mixture = (fluid.typical_density * co2 + dissolved * brine) / (co2 + brine + TINY)
    net, passing = max(flow.produced[cell], 0.0) * mixture - flow.injected[cell], 0.0
    for side in range(flow.faces.shape[1]):
        face = flow.faces[cell, side]
        if face < 0:
            continue
        sign = 1.0 - 2 * (side % 2)
        other = flow.first[face] + flow.second[face] - cell
        total = sign * flow.flux[face]
        pull = flow.links[face] * (sign * flow.lift[face] + capillary - state[other, 2])
        if total >= 0:
            gas = _co2_flux(total, pull, co2, brine, state[other, 0], state[other, 1])
        else:
            gas = -_co2_flux(-total, -pull, state[other, 0], state[other, 1], co2, brine)
        carried = dissolved if total > gas else state[other, 3]
        mass = fluid.typical_density * gas + carried * (total - gas)
        net, passing = net + mass, passing + abs(mass)
    return net, passing


@compiled
def advance(
    content: np.ndarray, storage: np.ndarray, rock: Rock, fluid: Fluid, flow: Flow
) -> np.ndarray:
    """The contents after a step. `storage` is pore volume over the step's days.

    A cell's imbalance rises with its content, so secants can be kept within a bracket.
    """
    new, state = content.copy(), states(rock, fluid, content)
    fullest = fluid.soluble + rock.room * (fluid.density - fluid.soluble)
    # An outer cell's capacity could hide all the CO2 there is.
    capacity = np.minimum(storage * fullest, (storage * content + flow.injected).sum() / 10)
    stale = (content > 0) | (flow.injected > 0)
    for sweep in range(1, MAX_SWEEPS + 1):
        for i in flow.order:
            if not stale[i]:
                continue
            low, high, trial = 0.0, fullest[i], min(new[i], fullest[i])
            before = step = 0.0
            for attempt in range(MAX_TRIALS):
                net, passing = _leaving(i, trial, state, rock, fluid, flow)
                excess = net + storage[i] * (trial - content[i])
                low, high = (low, trial) if excess > 0 else (trial, high)
                enough = SETTLED_STORE * capacity[i] + SETTLED_FLOW * passing
                if abs(excess) <= enough or low == high:
                    break
                if attempt:
                    step *= excess / (before - excess + TINY)
                else:
                    step = -np.sign(excess) * min(
                        abs(excess) / storage[i], FIRST_TRIAL * fullest[i]
                    )
                if not low < trial + step < high:
                    step = (low + high) / 2 - trial
                trial, before = trial + step, excess
            if trial != new[i]:
                new[i] = trial
                state[i, 0], state[i, 1], state[i, 2], state[i, 3] = _state(rock, fluid, i, trial)
                for side in range(flow.faces.shape[1]):
                    if flow.faces[i, side] >= 0:
                        face = flow.faces[i, side]
                        stale[flow.first[face]] = stale[flow.second[face]] = True
            stale[i] = False
        if not stale.any():
            break
        if sweep % SWEEPS_PER_MENDING == 0 and flow.produced.max() <= 0:
            # Strong capillarity ties cells together, and their total then settles very slowly.
            moved = np.abs(new - content)
            lacking = (flow.injected - storage * (new - content)).sum()
            new += moved * lacking / ((storage * moved).sum() + TINY)
            new = np.minimum(np.maximum(new, 0.0), fullest)
            state, stale = states(rock, fluid, new), moved > 0
    return new
