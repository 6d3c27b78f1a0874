"""What an engineer reads off the fields. Simulated and predicted ones go through the same code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from raygcs.data.labelled import labelled
from raygcs.physics import plume
from raygcs.schema.case import Case
from raygcs.schema.retiming import at_days, retimed
from raygcs.schema.variables import TARGETS


def derive(case: Case, fields: Mapping[Any, Any] | None = None) -> xr.Dataset:
    """Plume extent, peak build-up, reductions and CO2 masses, as far as the fields allow.

    `fields` is what `Surrogate.predict` gives. Left out, the case's own outputs are used.
    """
    if (
        fields is not None
        and "time" in fields
        and tuple(np.array(fields["time"])) != case.grid.time
    ):
        case = retimed(case, at_days(case.grid, fields["time"]))
    return labelled(case, derived_values(case, case.values if fields is None else fields))


def with_derived(
    records: Iterable[tuple[Case, Mapping[str, np.ndarray]]],
) -> Iterator[tuple[Case, Mapping[str, np.ndarray]]]:
    return ((case, {**fields, **derived_values(case, fields)}) for case, fields in records)


def derived_values(case: Case, fields: Mapping[Any, Any]) -> dict[str, np.ndarray]:
    given = {
        name: np.where(case["active"], fields[name], 0)
        for name in (*TARGETS, "dissolved")
        if name in fields
    }
    found = {}
    for name in (name for name in TARGETS if name in given):
        found[f"{name}_vertical_average"] = plume.vertical_average(case, given[name])
        if case.grid.geometry == "box":
            inside = np.where(case["active"], given[name], np.nan)
            found[f"{name}_section"] = inside[plume.section_index(case)]
    if "saturation" in given:
        found["plume_extent"] = plume.plume_extent(case, given["saturation"])
    if "pressure_buildup" in given:
        found["peak_buildup"] = plume.peak_buildup(case, given["pressure_buildup"])
    if given.keys() >= set(TARGETS) and "temperature" in case:
        from raygcs.physics.balance import mass_balance  # CoolProp is slow to import
        from raygcs.physics.inventory import Inventory

        inventory = Inventory(case, given["pressure_buildup"])
        found |= inventory.gaseous_masses(given["saturation"])
        if "dissolved" in given:
            found["dissolved_mass"] = inventory.dissolved_mass(given["dissolved"])
        series = {k: np.array(fields[k]) for k in ("achieved_rate", "escaped") if k in fields}
        found |= mass_balance(case, given | series)
    return found
