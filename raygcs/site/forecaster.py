"""Realisations through a surrogate, on any runner."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

from raygcs import progress
from raygcs.nn.models import network_class
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.site.outcomes import Fields, Measurer, Meter, Outcomes, stacked
from raygcs.surrogate.sampling import Runner, Sampler, run_here
from raygcs.surrogate.surrogate import Surrogate

MOST_EXTRA_DAYS = 24


@dataclass(frozen=True)
class Forecaster:
    surrogate: Surrogate
    run: Runner = run_here

    def outcomes(self, title: str, cases: Iterable[Case], count: int, meter: Meter) -> Outcomes:
        jobs = [partial(_outcomes, meter)]
        results = self.run(self.surrogate, ((case, jobs) for case in cases))
        return stacked(progress.counted(title, results, count))

    def days(self, *wanted: np.ndarray) -> np.ndarray:
        """The reports, and some of each group of days if the surrogate answers for any time."""
        config, days = self.surrogate.config, np.array(self.surrogate.grid.time)
        if network_class(config.model).ANY_TIME and config.features:
            for group in map(np.unique, wanted):
                for day in group[:: -int(np.ceil(len(group) / MOST_EXTRA_DAYS))]:
                    if np.abs(days - day).min() >= wells.SAME_DAY and 0 < day < days[-1]:
                        days = np.union1d(days, day)
        return days


def end_of_injection(days: np.ndarray, injection_time: float) -> int:
    """The last of these days on which the wells are open."""
    return max(0, int(np.searchsorted(days, injection_time * DAYS_PER_YEAR + wells.SAME_DAY)) - 1)


def are_reports(grid: Grid, days: np.ndarray) -> bool:
    return len(days) == len(grid.time)


def predicted(surrogate: Surrogate, case: Case, days: np.ndarray) -> tuple[Case, Fields]:
    return next(surrogate.predict_many([case], None if are_reports(case.grid, days) else days))


def _outcomes(meter: Meter, sampler: Sampler) -> Outcomes:
    case, fields = predicted(sampler.surrogate, sampler.case, meter.days)
    return Measurer(case, meter).read(fields)
