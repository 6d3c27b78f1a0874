"""The stages of an assessment, each of which runs realisations through the surrogate."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from raygcs import progress
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.site import history, monitoring, verification
from raygcs.site.forecaster import Forecaster, end_of_injection
from raygcs.site.observations import Observations
from raygcs.site.outcomes import Meter, Outcomes
from raygcs.site.probes import Probes
from raygcs.site.realisations import Ensemble, at_rate
from raygcs.site.risks import Loads, loads_of
from raygcs.site.safe_rate import Ladder, Rung
from raygcs.site.sections import has_section, section_of
from raygcs.site.smoother import INFLATIONS
from raygcs.site.surrogate_error import SAMPLED, surrogate_error

# Applies a function to each case, in any order.
Mapper = Callable[[Callable[[Case], Any], list[Case]], Iterator[Any]]


@dataclass(frozen=True)
class Forecast:
    ensemble: Ensemble
    outcomes: Outcomes  # of the geology alone
    with_error: Outcomes


class Study:
    """`prior` is from the site's file alone, and `forecast` also from any observations."""

    def __init__(
        self, forecaster: Forecaster, ensemble: Ensemble, observations: Observations | None
    ) -> None:
        self.forecaster, self.observations, self.surrogate = (
            forecaster,
            observations,
            forecaster.surrogate,
        )
        self.site, self.view = ensemble.reservoirs.site, ensemble.reservoirs.view
        seen = observations.probes if observations else []
        seen_days, years = (
            np.array([probe.day for probe in seen]),
            self.site.stated["injection_time"].low,
        )
        self.planned = monitoring.planned(
            ensemble.reservoirs, self.surrogate.card.outputs, seen_days.max(initial=0)
        )
        days = forecaster.days(np.array([years * DAYS_PER_YEAR]), *[seen_days] * bool(seen))
        probes = Probes([*seen, *self.planned], self.site, self.view)
        self.meter, self.end = Meter(self.view, days, probes), end_of_injection(days, years)

        sampled = list(ensemble.cases(range(SAMPLED)))
        self.error = surrogate_error(forecaster, sampled, self.meter, ensemble.seed)
        # Readings and their deviations: first what was observed, then what is planned.
        self.seen, self.unseen = slice(len(seen)), slice(len(seen), None)
        self.deviations, self.noise = self.error.deviations + 0 * probes.noise, probes.noise
        self.prior = self.forecast = self._forecast("Forecasting", ensemble)
        if observations:
            self.forecast = self._forecast("Forecasting again", self._matched(observations))

    def loads(self, outcomes: Outcomes) -> Loads:
        return loads_of(outcomes, self.site, self.view)

    def ladder(self) -> Ladder | None:
        ensemble, first = self.forecast.ensemble, self.forecast.with_error
        if not self.loads(first):
            return None

        def trial(rate: float, numbers: np.ndarray) -> tuple[Loads, np.ndarray]:
            cases = (at_rate(case, rate) for case in ensemble.cases(numbers))
            title, meter = f"Trying {rate:.3g} Mt/yr", self.meter.brief()
            found = self.error.added_to(
                self.forecaster.outcomes(title, cases, len(numbers), meter), numbers
            )
            return self.loads(found), found["stored_mass"][:, -1]

        rung = Rung(self.loads(first), first["stored_mass"][:, -1])
        ladder = Ladder(trial, self.site.tolerances, self.site.rate, rung)
        ladder.search(*self.surrogate.card.ranges["rate"])
        return ladder

    def sections(self) -> Outcomes | str:
        """Of the prior's realisations, or why there are none."""
        ensemble, sections = self.prior.ensemble, self.surrogate.card.sections
        if not (sections and sections.served):
            return "it needs a surrogate of boxes that also serves sections"
        if not has_section(next(ensemble.cases())):
            return "two wells share a column of cells from south to north"
        cases = (section_of(case, sections.grid) for case in ensemble.cases())
        return self.forecaster.outcomes(
            "Sections", cases, len(ensemble), replace(self.meter, probes=None)
        )

    def verified(self, runs: int, mapper: Mapper) -> verification.Verification:
        found, meter = self.forecast.outcomes, replace(self.meter, probes=None)
        size = found["plume_extent" if "plume_extent" in found else "peak_buildup"]
        riskiest, others = verification.chosen(self.loads(found), np.max(size, axis=1), runs)
        cases = list(self.forecast.ensemble.cases([*riskiest, *others]))
        results = mapper(partial(verification.simulated, meter), cases)
        return verification.gathered(progress.counted("Simulating", results, runs), riskiest)

    def _forecast(self, title: str, ensemble: Ensemble) -> Forecast:
        outcomes = self.forecaster.outcomes(title, ensemble.cases(), len(ensemble), self.meter)
        return Forecast(ensemble, outcomes, self.error.added_to(outcomes))

    def _matched(self, observations: Observations) -> Ensemble:
        meter, steps = self.meter.brief(Probes(observations.probes, self.site, self.view)), count(2)

        def predict(ensemble: Ensemble) -> np.ndarray:
            title = f"Matching, step {next(steps)} of {len(INFLATIONS)}"
            return self.forecaster.outcomes(title, ensemble.cases(), len(ensemble), meter)[
                "readings"
            ]

        predicted, deviations = (
            self.prior.outcomes["readings"][:, self.seen],
            self.deviations[self.seen],
        )
        return history.matched(self.prior.ensemble, predicted, predict, observations, deviations)
