"""Which runs a comparison makes, and the settings of each."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from raygcs.nn.config import Weight, gradient_keys
from raygcs.nn.models import Model
from raygcs.records import Record
from raygcs.schema.variables import Target
from raygcs.training.config import BUDGETS, Config, Preset, layered, with_preset

Gradient = Literal["radial", "full"]
Rate = Annotated[float, Field(gt=0)]
Rates = Mapping[tuple[str, Target], float]  # by model and target

MAX_RUNS = 10_000
PILOT_SHARE = 0.25  # of the budget
RATE_STEP = 4  # from a best rate at the end of those tried, to the next one
VARIED = ("model", "targets", "seed")


class Contender(Record):
    """One run. A pilot is a short one that only tries a learning rate."""

    model: Model
    target: Target
    lambda_r: float
    lambda_z: float
    seed: int
    learning_rate: float
    pilot: bool = False

    @property
    def name(self) -> str:
        if self.pilot:
            return f"{self.model}-{self.target}-pilot-{self.learning_rate!r}"
        return f"{self.model}-{self.target}-r{self.lambda_r!r}-z{self.lambda_z!r}-seed{self.seed}"

    @property
    def loss(self) -> tuple[float, float]:
        return self.lambda_r, self.lambda_z


class Terms(Record):
    """What all runs share. Runs on other terms cannot be compared with them."""

    preset: Preset | None
    settings: dict[str, Any]
    learning_rates: tuple[Rate, ...]  # to choose from by pilots; if empty, the settings' own
    widenings: int = Field(0, ge=0)  # rounds of pilots past the ends of those rates

    def config(self, model: str, target: Target) -> Config:
        own = {"model": model, "targets": [target]}
        return with_preset(self.preset, ("options", own), ("--set", self.settings))

    def config_of(self, contender: Contender, training_cases: int) -> Config:
        config = self.config(contender.model, contender.target)
        vertical, radial = gradient_keys(contender.target)
        own: dict[str, Any] = {vertical: contender.lambda_z, radial: contender.lambda_r}
        own |= {"seed": contender.seed, "learning_rate": contender.learning_rate}
        if contender.pilot and config.minutes:
            own["minutes"] = PILOT_SHARE * config.minutes
        elif contender.pilot:
            own["steps"] = max(1, round(PILOT_SHARE * config.total_steps(training_cases)))
        return layered(("terms", config.model_dump()), (contender.name, own))

    @property
    def budget(self) -> str:
        for name in BUDGETS:
            if count := self.settings.get(name):
                return f"{float(count):g} {name.removesuffix('s') if count == 1 else name}"
        return "the published number of epochs"


class Plan(Record):
    """Every model runs every seed with the settings' own loss. Those in `sweep` try others too."""

    terms: Terms
    models: tuple[Model, ...] = Field(min_length=1)
    targets: tuple[Target, ...] = Field(min_length=1)
    seeds: int = Field(ge=1, le=100)
    sweep: tuple[Model, ...]
    sweep_seeds: int = Field(ge=0, le=100)
    lambdas: tuple[Weight, ...]
    gradients: tuple[Gradient, ...]

    @field_validator("models", "targets", "sweep", "lambdas", "gradients")
    @classmethod
    def _once_each(cls, values: tuple[Any, ...]) -> tuple[Any, ...]:
        return tuple(dict.fromkeys(values))

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        for key in set(VARIED) & set(self.terms.settings):
            raise ValueError(f"--set cannot fix {key}; use --models, --target or --seeds")
        if self.terms.settings.get("ensemble", 1) != 1:
            raise ValueError("a comparison is of single networks; leave ensemble out")
        if self.terms.learning_rates and "learning_rate" in self.terms.settings:
            raise ValueError("--learning-rates and --set both give the rate; choose one")
        for model in set(self.sweep) - set(self.models):
            raise ValueError(f"--sweep names {model}, which is not among --models")
        swept = len(self.sweep) * len(self.lambdas) * len(self.gradients) * self.sweep_seeds
        pilots = len(self.terms.learning_rates) + self.terms.widenings
        each = len(self.models) * (self.seeds + pilots)
        if (runs := len(self.targets) * (each + swept)) > MAX_RUNS:
            raise ValueError(f"that makes {runs:,} runs; the limit is {MAX_RUNS:,}")
        return self

    def base(self, model: str, target: Target) -> Contender:
        config = self.terms.config(model, target)
        lambda_z, lambda_r = config.gradient_weights(target)
        rate = config.learning_rate
        return Contender(
            model=model,
            target=target,
            lambda_r=lambda_r,
            lambda_z=lambda_z,
            seed=0,
            learning_rate=rate,
        )

    def pilots(self) -> list[Contender]:
        rates = dict.fromkeys(self.terms.learning_rates)
        return [
            self.base(model, target).model_copy(update={"learning_rate": rate, "pilot": True})
            for model, target, rate in product(self.models, self.targets, rates)
            if len(rates) > 1
        ]

    def pilots_beyond(self, tried: Sequence[Contender], rates: Rates) -> list[Contender]:
        """A rate that won at either end of those tried may not be the best, so try the next."""
        further = []
        for pair, best in rates.items():
            own = [each for each in tried if (each.model, each.target) == pair]
            lowest, *_, highest = sorted(each.learning_rate for each in own)
            if best in (lowest, highest):
                rate = best * RATE_STEP if best == highest else best / RATE_STEP
                further.append(own[0].model_copy(update={"learning_rate": rate}))
        return further

    def contenders(self, rates: Rates) -> list[Contender]:
        """The models' own runs first, seed by seed, so that the main answer comes early."""
        losses = [(w, w * (kind == "full")) for kind in self.gradients for w in self.lambdas]
        changes: list[tuple[str, dict[str, Any]]] = [
            (model, {"seed": seed}) for seed, model in product(range(self.seeds), self.models)
        ]
        changes += [
            (model, {"seed": seed, "lambda_r": radial, "lambda_z": vertical})
            for seed, model, (radial, vertical) in product(
                range(self.sweep_seeds), self.sweep, losses
            )
        ]
        bases = {pair: self.base(*pair) for pair in product(self.models, self.targets)}
        only_rate = self.terms.learning_rates[:1]
        for pair, base in bases.items():
            rate = rates.get(pair, only_rate[0] if only_rate else base.learning_rate)
            bases[pair] = base.model_copy(update={"learning_rate": rate})
        runs = (
            bases[m, t].model_copy(update=change) for m, change in changes for t in self.targets
        )
        return list(dict.fromkeys(runs))
