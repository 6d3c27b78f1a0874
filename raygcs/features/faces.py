"""The flow of both phases through each face, as the pressure equation needs it."""

from typing import NamedTuple

import numpy as np

from raygcs.physics.compiling import compiled

LEAST_MOBILITY = 1e-4  # 1/cP; keeps a face open when each phase would come from where it is not
DAMPING = 1.3


class Faces(NamedTuple):
    first: np.ndarray  # these three as in `Mesh`
    second: np.ndarray
    links: np.ndarray
    heads: np.ndarray  # bar for each kg/m³, by which the first cell lies below the second
    brine_density: float
    heavier: float  # what 1 kg/m³ of dissolved CO2 adds to that


@compiled
def face_flows(
    faces: Faces,
    pressure: np.ndarray,
    state: np.ndarray,
    density: np.ndarray,
    storage: np.ndarray,
    last_flux: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each face's buoyancy, its m³/day for 1 bar more across it and its flux, and each cell's
    outflow. `pressure` is above hydrostatic, and `storage` is pore volume over the step's days."""
    lift, links, flux = np.empty((3, len(last_flux)))
    outflow = np.zeros(len(pressure))
    co2, brine, capillary, dissolved = state[:, 0], state[:, 1], state[:, 2], state[:, 3]
    for k in range(len(flux)):
        i, j = faces.first[k], faces.second[k]
        lift[k] = faces.heads[k] * (faces.brine_density - (density[i] + density[j]) / 2)
        drop, suction = pressure[i] - pressure[j], capillary[i] - capillary[j]
        on_co2 = drop + lift[k] + suction
        on_brine = drop - faces.heavier * (dissolved[i] + dissolved[j]) / 2 * faces.heads[k]
        of_co2 = faces.links[k] * co2[i if on_co2 > 0 else j]
        of_brine = faces.links[k] * (brine[i if on_brine > 0 else j] + LEAST_MOBILITY)

        # In a long step buoyancy and capillarity would push CO2 past its level, and it would slosh.
        # So a change of flux meets the forces that it will have shifted (Kaus et al. 2010).
        richer = co2[j] / (co2[j] + brine[j] + 1e-30) - co2[i] / (co2[i] + brine[i] + 1e-30)
        stiffness = max(richer * lift[k], 0.0) + abs(suction)
        share = 1 / (1 + DAMPING * (of_co2 + of_brine) * stiffness * 2 / (storage[i] + storage[j]))
        links[k] = share * (of_co2 + of_brine)
        flux[k] = last_flux[k] + share * (of_co2 * on_co2 + of_brine * on_brine - last_flux[k])
        outflow[i] += flux[k]
        outflow[j] -= flux[k]
    return lift, links, flux, outflow
