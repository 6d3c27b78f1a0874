"""What pressure and content mean in each cell. A step has too many small arrays for numpy."""

from typing import NamedTuple

import numpy as np

from raygcs.physics.compiling import compiled, inlined


class Tables(NamedTuple):
    """Over `pressures`, which are whole bars. A give is a compressibility, in 1/bar."""

    pressures: np.ndarray
    below: np.ndarray  # for every whole bar, the node at or below it
    density: np.ndarray  # of CO2, as the next
    viscosity: np.ndarray
    soluble: np.ndarray
    co2_give: np.ndarray
    wetted_give: np.ndarray  # of the brine, where there is gas to dissolve
    dry_give: np.ndarray  # and where there is none
    pore_give: float


@inlined
def _at(tables: Tables, table: np.ndarray, pressure: float) -> float:
    nodes = tables.pressures
    pressure = min(max(pressure, nodes[0]), nodes[-1])
    i = tables.below[min(max(int(pressure), 0), len(tables.below) - 1)]
    return table[i] + (pressure - nodes[i]) / (nodes[i + 1] - nodes[i]) * (table[i + 1] - table[i])


@compiled
def fluid_at(
    tables: Tables, pressure: np.ndarray, capillary: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """As in `Fluid`. The typical density is the mean with these weights."""
    density, soluble, fluidity = np.empty((3, len(pressure)))
    weighted = total = 0.0
    for i in range(len(pressure)):
        density[i] = _at(tables, tables.density, pressure[i] + capillary[i])
        soluble[i] = _at(tables, tables.soluble, pressure[i])
        weighted, total = weighted + weights[i] * density[i], total + weights[i]
    for i in range(len(pressure)):
        fluidity[i] = density[i] * total / weighted / _at(tables, tables.viscosity, pressure[i])
    return density, soluble, fluidity, weighted / total


@compiled
def compressibility(tables: Tables, pressure: np.ndarray, saturation: np.ndarray) -> np.ndarray:
    """1/bar, of the pores and all that they hold."""
    found = np.empty(len(pressure))
    for i in range(len(pressure)):
        if saturation[i] > 0:
            co2 = _at(tables, tables.co2_give, pressure[i])
            brine = _at(tables, tables.wetted_give, pressure[i])
            found[i] = tables.pore_give + brine + saturation[i] * (co2 - brine)
        else:
            found[i] = tables.pore_give + _at(tables, tables.dry_give, pressure[i])
    return found


class Holding(NamedTuple):
    content: np.ndarray
    soluble: np.ndarray
    saturation: np.ndarray


@compiled
def split(
    content: np.ndarray, density: np.ndarray, soluble: np.ndarray, room: float, before: Holding
) -> tuple[np.ndarray, np.ndarray]:
    """The saturation, and the kg that have dissolved in 1 m³ of pores since `before`."""
    saturation, dissolved = np.empty((2, len(content)))
    for i in range(len(content)):
        saturation[i] = min(max((content[i] - soluble[i]) / (density[i] - soluble[i]), 0.0), room)
        held = min(before.content[i], before.soluble[i])
        if saturation[i] > 0 and before.saturation[i] > 0:
            held += soluble[i] - before.soluble[i]  # already in the compressibility
        now = (1 - saturation[i]) * min(content[i], soluble[i])
        dissolved[i] = now - (1 - before.saturation[i]) * held
    return saturation, dissolved
