"""A `Sweep` through a case's schedule, read at any days."""

from itertools import pairwise

import numpy as np

from raygcs.features.medium import Medium
from raygcs.features.sweep import Step, Sweep
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR, KG_PER_MT

Arrays = dict[str, np.ndarray]

GROWTH = 1.2  # about the most by which one step multiplies the time since the wells opened or shut
FIRST_STEP = 0.3  # of the time to the first report
SETTLING = 0.05  # of the time of injection, from which steps grow again after it
CHANGING = ("saturation", "buildup", "shrinkage")  # also given as the change in the day's step
SERIES = ("well_buildup", "injected", "shrinkage", "shrinkage_change")


def step_ends(case: Case) -> np.ndarray:
    """Days, from 0, among them each report and the end of injection."""
    shut_in, ends = wells.shut_in_day(case), [np.zeros(1)]
    for start, end in pairwise(np.unique(np.r_[0, case.grid.time, shut_in])):
        origin = (1 - SETTLING) * shut_in if start >= shut_in else 0
        since = start - origin or FIRST_STEP * end
        count = max(1, int(np.ceil(np.log((end - origin) / since) / np.log(GROWTH) - 0.15)))
        points = origin + since * ((end - origin) / since) ** (np.arange(count) / count)
        ends.append(np.append(points[int(start > origin) :], end))
    return np.concatenate(ends)


def forecast(medium: Medium, days: np.ndarray) -> tuple[Arrays, Arrays]:
    """Fields as (time, cell), and `SERIES`. The steps do not depend on the days asked for."""
    case, shut_in = medium.case, wells.shut_in_day(medium.case)
    asked = wells.open_rates(case) * KG_PER_MT / DAYS_PER_YEAR
    brine = wells.with_axis(case, case["brine_rate"]) if "brine_rate" in case else 0 * asked
    sweep, readings = Sweep(medium), list[Arrays]()
    before = _reading(medium, sweep, np.zeros_like(asked[0]))
    for start, end in pairwise(step_ends(case).tolist()):
        report = np.searchsorted(case.grid.time, end)
        sweep.advance(step := Step(end - start, asked[report] * (start < shut_in), brine[report]))
        after = _reading(medium, sweep, step.asked)
        for day in days[(start < days) & (days <= end)]:
            late = (day - start) / (end - start)
            reading = {name: (1 - late) * before[name] + late * after[name] for name in after}
            readings.append(reading | {f"{k}_change": after[k] - before[k] for k in CHANGING})
        before = after
    found = {name: np.array([each[name] for each in readings]) for name in readings[0]}
    series = {name: found.pop(name) for name in SERIES}
    return found, series


def _reading(medium: Medium, sweep: Sweep, asked: np.ndarray) -> Arrays:
    buildup, tops = sweep.pressure - medium.initial_pressure, medium.tops
    in_well = sweep.wells.pressures + medium.hydrostatic[tops] - medium.initial_pressure[tops]
    entering = sweep.flow.injected.sum() / sweep.fluid.typical_density if asked.any() else 0
    return {
        "saturation": sweep.saturation,
        "highest": sweep.rock.highest,
        "content": sweep.content,
        "capillary": sweep.capillary,
        "buildup": buildup,
        "well_buildup": np.where(asked > 0, np.maximum(in_well, buildup[tops]), buildup[tops]),
        "injected": sweep.injected,  # kg
        "shrinkage": np.array(sweep.shrinking.sum() / entering if entering else 0),
    }
