"""The brine's pressure before injection: hydrostatic, with any regional flow steady."""

import numpy as np
from scipy.integrate import cumulative_trapezoid

from raygcs.physics.boundaries import Surrounded
from raygcs.physics.fluids import HEAD, WIDE_PRESSURES, water_density
from raygcs.physics.mesh import Mesh
from raygcs.schema.case import Case

STEP = 0.5  # bar
FIRM = 1e12  # a conductance to a fixed pressure, in units of the largest between cells


def initial_pressure(domain: Surrounded) -> np.ndarray:
    """A field in bar, on the outer cells too."""
    case = domain.case
    state = float(case["temperature"]), float(case.get("salinity", 0))
    return hydrostatic(case, water_density(WIDE_PRESSURES, *state)) + regional(domain)


def hydrostatic(case: Case, densities: np.ndarray) -> np.ndarray:
    """`densities` are the brine's at `WIDE_PRESSURES`."""
    pressure = np.arange(WIDE_PRESSURES[0], WIDE_PRESSURES[-1], STEP)
    weight = np.interp(pressure, WIDE_PRESSURES, densities) * HEAD
    depth = cumulative_trapezoid(1 / weight, pressure, initial=0)
    datum = np.interp(case["initial_pressure"], pressure, depth)
    return np.asarray(np.interp(datum + case.depths, depth, pressure))


def regional(domain: Surrounded) -> np.ndarray:
    """Linear in x on the open sides. Inside, a linear start would drift with no well to blame."""
    case = domain.case
    x, gradient = case.grid.centres[-1], float(case.get("regional_gradient", 0))
    if not (gradient and domain.outer.any()):
        return np.zeros(case.grid.shape)
    from raygcs.physics.network_solve import potentials  # numba is slow to import

    mesh = Mesh(case)
    linear, outer = mesh.listed(gradient / 1000 * (x.mean() - x)), mesh.listed(domain.outer)
    inflow = -mesh.outflow(mesh.links * mesh.drop(linear)) * (1 - outer)
    grounding = mesh.links.max() * np.where(outer, FIRM, 1 / FIRM)
    tolerance = 1e-9 + 1e-7 * float(np.linalg.norm(inflow))
    change = potentials(mesh.first, mesh.second, mesh.links, grounding, inflow, tolerance)
    return mesh.placed(linear + change)
