"""What an engineer reads off the fields. Simulated and predicted ones go through the same code."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr

from raygcs.data.labelled import labelled
from raygcs.errors import InputError
from raygcs.physics import plume
from raygcs.schema.case import Case
from raygcs.schema.retiming import at_days, retimed
from raygcs.schema.variables import FIELDS, TARGETS

SERIES = ("achieved_rate", "injected_mass", "escaped")


def derive(case: Case, fields: Mapping[Any, Any] | None = None) -> xr.Dataset:
    """Plume extent, peak build-up, reductions and CO2 masses, as far as the fields allow.

    `fields` is what `Surrogate.predict` gives. Left out, the case's own outputs are used.
    """
    fields = case.values if fields is None else fields
    days = np.array(fields.get("time", case.grid.time))
    if days.shape == np.shape(case.grid.time) and np.allclose(days, case.grid.time):
        return labelled(case, derived_values(case, fields))
    if "saturation" in fields and "highest_saturation" not in fields:
        raise InputError(
            "The fields lack some of the case's times, and masses depend on those. Derive first "
            "and select after, or predict with `times`."
        )
    case = retimed(case, at_days(case.grid, days))
    return labelled(case, derived_values(case, fields))


def with_derived(
    records: Iterable[tuple[Case, Mapping[str, np.ndarray]]],
) -> Iterator[tuple[Case, Mapping[str, np.ndarray]]]:
    return ((case, {**fields, **derived_values(case, fields)}) for case, fields in records)


def derived_values(case: Case, fields: Mapping[Any, Any]) -> dict[str, np.ndarray]:
    given = {
        name: np.where(case["active"], fields[name], 0)
        for name in (*FIELDS, "highest_saturation")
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

        found |= Inventory(case).masses(given)
        series = {k: np.array(fields[k]) for k in SERIES if k in fields}
        found |= mass_balance(case, given | series)
    return found
