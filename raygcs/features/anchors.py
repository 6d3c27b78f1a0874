"""The forecast's values that a network corrects, and what bounds them. Masses are in Mt."""

import numpy as np
from scipy.ndimage import maximum_filter

from raygcs.features.forecast import Arrays
from raygcs.features.medium import at
from raygcs.features.outlook import Outlook
from raygcs.physics.fluids import WIDE_PRESSURES
from raygcs.schema import wells
from raygcs.schema.variables import DAYS_PER_YEAR, KG_PER_MT

WHOLE_BARS = np.arange(WIDE_PRESSURES[-1] + 1)
LEAST_LEVER, LEVER = 0.1, 2  # a correction moves a cell's fill most where there is gas nearby
UNTHROTTLED, UNBOUNDED = 0.999, 1e6
TINY = 1e-12


def by_cell(outlook: Outlook) -> Arrays:
    fields, medium = outlook.fields, outlook.medium
    nearby = maximum_filter(fields["saturation"], (*[3] * len(outlook.case.grid.axes), 1))
    return {name: fields[name] for name in ("content", "buildup", "capillary")} | {
        "reach": outlook.reach,
        "lever": outlook.reach * (LEAST_LEVER + LEVER * nearby),
        "initial_pressure": outlook.laid_out(medium.initial_pressure),
        "capillary_curves": outlook.laid_out(medium.capillary_curves.T),
        "pores": outlook.laid_out(medium.mesh.pores / KG_PER_MT),
    }


def by_case(outlook: Outlook) -> Arrays:
    medium, listed = outlook.medium, outlook.listed
    held = listed["content"] * medium.pores_at(medium.initial_pressure + listed["buildup"])
    at_start = medium.initial_content @ medium.pores_at(medium.initial_pressure)
    return _by_well(outlook) | {
        "level": outlook.level,
        "years": np.diff(outlook.days, prepend=0) / DAYS_PER_YEAR,
        "escaped": held @ medium.mesh.listed(medium.domain.outer) / KG_PER_MT,
        "initial_mass": at_start / KG_PER_MT,
        "datum": np.array(medium.datum),
        "room": np.array(medium.room),
        "densities": at(medium.fluids.co2_density, WHOLE_BARS),
        "soluble": at(medium.soluble, WHOLE_BARS),
    }


def _by_well(outlook: Outlook) -> Arrays:
    """A well achieves one share of what is asked from each report to the next."""
    case, medium, series = outlook.case, outlook.medium, outlook.series
    interval = np.searchsorted(case.grid.time, outlook.days)
    open_days = np.diff(np.minimum(outlook.days, wells.shut_in_day(case)), prepend=0)
    asked = wells.open_rates(case)[interval] * open_days[:, None] / DAYS_PER_YEAR
    done = np.diff(series["injected"][outlook.reports] / KG_PER_MT, axis=0, prepend=0)
    share = (done / (wells.requested_mass(case) + TINY))[interval]

    start, buildup = medium.initial_pressure[medium.tops], series["well_buildup"]
    slack = (1 - buildup / (medium.limits - start).clip(min=TINY)).clip(0, 1)
    return {
        "asked": asked,
        "share": share,
        "slack": (share > UNTHROTTLED) * (slack if "pressure_limit" in case else UNBOUNDED),
        "ceiling": np.where(asked > 0, np.maximum(medium.limits, start), UNBOUNDED)
        * medium.drilled,
        "report": outlook.reports[interval],
        "well_start": start * medium.drilled,
        "well_buildup": buildup * medium.drilled,
        "open_counts": np.bincount(wells.numbers(case).ravel(), minlength=len(start) + 1)[1:].clip(
            1
        ),
    }
