"""What a comparison's runs say. Every choice is made on validation, and then judged on test."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import Plan, Rates
from raygcs.errors import RunError
from raygcs.nn.models import network_class
from raygcs.schema.variables import VARIABLES, Target


@dataclass(frozen=True)
class Standing:
    """The runs of one model, field and loss, over the seeds."""

    runs: tuple[Outcome, ...]  # those that finished
    failures: int

    @property
    def model(self) -> str:
        return self.runs[0].contender.model

    @property
    def title(self) -> str:
        return network_class(self.model).TITLE

    @property
    def loss(self) -> tuple[float, float]:
        return self.runs[0].contender.loss

    def errors(self, split: str) -> np.ndarray:
        return np.array([run.error(split) for run in self.runs])

    def spread(self, split: str) -> float | None:
        """From the best seed to the worst."""
        return float(np.ptp(self.errors(split))) if len(self.runs) > 1 else None


@dataclass(frozen=True)
class Verdict:
    """One field's answer."""

    target: Target
    models: list[Standing]  # with the settings' own loss, best first
    losses: list[Standing]  # every loss of the models that tried several

    @property
    def best(self) -> Standing:
        return self.models[0]

    @property
    def rival(self) -> Standing | None:
        """The other model that did best on test."""
        return min(self.models[1:], key=lambda other: other.errors("test").mean(), default=None)

    @property
    def lead(self) -> float | None:
        """On test, so it can be negative."""
        if self.rival is None:
            return None
        return float(self.rival.errors("test").mean() - self.best.errors("test").mean())

    @property
    def spread(self) -> float | None:
        """The wider of the two models'; unknown unless both have several seeds."""
        spreads = [each.spread("test") for each in (self.best, self.rival or self.best)]
        return None if None in spreads else max(spread or 0 for spread in spreads)

    @property
    def exceeds_spread(self) -> bool | None:
        return None if self.lead is None or self.spread is None else self.lead > self.spread

    def statement(self) -> str:
        best, label = self.best, VARIABLES[self.target].label
        text = f"For {label}, use {best.title}: its test error is {best.errors('test').mean():.3f}."
        if self.rival is None or self.lead is None:
            return f"{text} No other model has a result."
        text += f" {self.rival.title} has {self.rival.errors('test').mean():.3f}."
        if self.spread is None:
            return f"{text} One seed cannot show whether that is chance; use --seeds 3."
        sizes = f"The difference, {abs(self.lead):.3f},", f"spread between seeds, {self.spread:.3f}"
        if abs(self.lead) <= self.spread:
            return f"{text} {sizes[0]} is within the {sizes[1]}, so it may be chance."
        doubt = "" if self.lead > 0 else ", but against the choice made on validation"
        return f"{text} {sizes[0]} exceeds the {sizes[1]}{doubt}."

    def loss_statements(self) -> list[str]:
        """For each model that tried several losses, whether any beat the settings' own."""
        said = []
        for own in self.models:
            if tried := [each for each in self.losses if each.model == own.model]:
                best, spread = min(tried, key=_merit), own.spread("test")
                text = (
                    f"{own.title} validated best with λr = {best.loss[0]:g}, λz = {best.loss[1]:g}"
                )
                gain = own.errors("test").mean() - best.errors("test").mean()
                if best.loss == own.loss:
                    text += ", the loss of the ranking"
                else:
                    text += f". That changes its test error by {-gain:+.3f}"
                    if spread is not None:
                        text += (
                            f", {'beyond' if abs(gain) > spread else 'within'} its seeds' spread"
                        )
                said.append(f"{text}.")
        return said


def best_rates(pilots: Sequence[Outcome]) -> Rates:
    """The rate that validated best. Where all pilots diverged, the least."""

    def merit(pilot: Outcome) -> tuple[bool, float]:
        failed = bool(pilot.failure)
        return failed, pilot.contender.learning_rate if failed else pilot.error("validation")

    worst_first = (pilot.contender for pilot in sorted(pilots, key=merit, reverse=True))
    return {(pilot.model, pilot.target): pilot.learning_rate for pilot in worst_first}


def verdict(plan: Plan, target: Target, outcomes: Sequence[Outcome]) -> Verdict:
    def group(outcome: Outcome) -> tuple[int, tuple[float, float]]:
        return plan.models.index(outcome.contender.model), outcome.contender.loss

    own, standings = [run for run in outcomes if run.contender.target == target], []
    for _, grouped in groupby(sorted(own, key=group), key=group):
        runs = list(grouped)
        if finished := tuple(run for run in runs if not run.failure):
            standings.append(Standing(finished, len(runs) - len(finished)))
    models = [each for each in standings if each.loss == plan.base(each.model, target).loss]
    if not models:
        raise RunError(f"Every model failed on {target}. The first: {own[0].failure}")
    swept = {each.model for each in standings if each not in models}
    return Verdict(target, sorted(models, key=_merit), [s for s in standings if s.model in swept])


def _merit(standing: Standing) -> tuple[int, float]:
    """A model that diverges for some seeds is no recommendation, however good the rest."""
    return standing.failures, float(standing.errors("validation").mean())
