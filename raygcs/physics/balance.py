"""Whether a case's fields hold the CO2 that was injected."""

from collections.abc import Mapping

import numpy as np

from raygcs.physics.inventory import Inventory
from raygcs.physics.plume import PLUME_SATURATION
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS

LEAST_MASS = 1e-9  # Mt


def mass_balance(case: Case, fields: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """(time,): CO2 gained in the grid or escaped from it, less CO2 injected, over the latter.

    Without `dissolved` it is only `mass_error_estimate`, for which the brine counts as saturated
    wherever there is plume. Without both fields and a temperature there is neither.
    """
    if not fields.keys() >= set(TARGETS) or "temperature" not in case:
        return {}
    inventory = Inventory(case)

    def mass(saturation: np.ndarray, buildup: np.ndarray, dissolved: np.ndarray) -> np.ndarray:
        state = {"saturation": saturation, "pressure_buildup": buildup, "dissolved": dissolved}
        found = inventory.masses(state)
        return np.asarray(found["gaseous_co2"] + found["dissolved_mass"])

    state, dissolved = (fields["saturation"], fields["pressure_buildup"]), fields.get("dissolved")
    if dissolved is None:
        dissolved = inventory.saturated(*state) * (fields["saturation"] > PLUME_SATURATION)
    held = mass(*state, dissolved)
    initial = np.broadcast_to(case.get("initial_saturation", 0), case.grid.shape)[None]
    if initial.any():
        state = initial, 0 * initial
        held = held - mass(*state, inventory.saturated(*state) * (initial > 0))

    total = fields.get("injected_mass", np.cumsum(wells.requested_mass(case).sum(axis=1)))
    if "achieved_rate" in fields and "injected_mass" not in fields:
        total = wells.injected_mass(case, fields["achieved_rate"], case.grid.time)
    error = (held + fields.get("escaped", 0) - total) / np.maximum(total, LEAST_MASS)
    return {"mass_error" if "dissolved" in fields else "mass_error_estimate": error * (total > 0)}
