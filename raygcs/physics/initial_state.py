"""The brine's pressure before injection: hydrostatic, with any regional flow steady."""

import numpy as np
from scipy import sparse
from scipy.integrate import cumulative_trapezoid
from scipy.sparse.linalg import cg

from raygcs.physics.boundaries import Surrounded
from raygcs.physics.conductance import to_next_cell
from raygcs.physics.fluids import GRAVITY, PASCALS_PER_BAR, WIDE_PRESSURES, water_density
from raygcs.schema.case import Case

STEP = 0.5  # bar


def initial_pressure(domain: Surrounded) -> np.ndarray:
    """A field in bar, on the outer cells too."""
    return _hydrostatic(domain.case) + _regional(domain)


def _hydrostatic(case: Case) -> np.ndarray:
    table = water_density(
        WIDE_PRESSURES, float(case["temperature"]), float(case.get("salinity", 0))
    )
    pressure = np.arange(WIDE_PRESSURES[0], WIDE_PRESSURES[-1], STEP)
    weight = np.interp(pressure, WIDE_PRESSURES, table) * GRAVITY / PASCALS_PER_BAR
    depth = cumulative_trapezoid(1 / weight, pressure, initial=0)
    datum = np.interp(case["initial_pressure"], pressure, depth)
    return np.asarray(np.interp(datum + case.depths, depth, pressure))


def _regional(domain: Surrounded) -> np.ndarray:
    """Linear in x on the open sides. Inside, a linear start would drift with no well to blame."""
    case, outer = domain.case, domain.outer.ravel()
    x, gradient = case.grid.centres[-1], float(case.get("regional_gradient", 0))
    if not (gradient and outer.any()):
        return np.zeros(case.grid.shape)
    pressure = np.broadcast_to(gradient / 1000 * (x.mean() - x), case.grid.shape).flatten()

    flow = _flow_matrix(case)
    free = ~outer & (flow.diagonal() > 0)
    matrix, inflow = flow[free][:, free], -flow[free] @ pressure
    jacobi = sparse.diags_array(1 / matrix.diagonal())
    pressure[free] += cg(matrix, inflow, rtol=1e-7, atol=1e-9, M=jacobi)[0]
    return pressure.reshape(case.grid.shape)


def _flow_matrix(case: Case) -> sparse.csr_array:
    """From the cells' pressures to each one's net outflow."""
    cells = np.arange(case["active"].size).reshape(case.grid.shape)
    axes = range(cells.ndim)
    links = np.concatenate([to_next_cell(case, axis).ravel() for axis in axes])
    beyond = np.concatenate([np.roll(cells, -1, axis).ravel() for axis in axes])
    ends = (np.tile(cells.ravel(), cells.ndim), beyond)
    one_way = sparse.csr_array((links, ends), shape=(cells.size, cells.size))
    both = one_way + one_way.T
    return sparse.csr_array(sparse.diags_array(both.sum(axis=1)) - both)
