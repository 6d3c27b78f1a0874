"""One training run's settings, data and scalers: checked, small, and ready to send to a worker."""

import math
import warnings
from dataclasses import dataclass, replace

import numpy as np

from raygcs import progress
from raygcs.data.dataset import Dataset
from raygcs.surrogate.card import Card, case_mark
from raygcs.surrogate.channels import scaled_inputs
from raygcs.surrogate.config import SurrogateConfig
from raygcs.surrogate.findings import Findings, examine
from raygcs.surrogate.ranges import Range, ranges_of
from raygcs.surrogate.scalers import Scaler, fit_scalers
from raygcs.training.config import Config

EXAMINED, MARKED = 12, 200  # training cases
UNFORESEEN = (
    "The forecast is far from these cases, whose simulator had something that their inputs do not "
    "show. The network will learn without features."
)


@dataclass(frozen=True)
class Task:
    config: Config
    train: Dataset
    validation: Dataset
    scalers: dict[str, Scaler]
    ranges: dict[str, Range]
    marks: tuple[str, ...]
    findings: Findings | None = None

    @classmethod
    def prepare(cls, config: Config, data: Dataset) -> "Task":
        """Reads all of `data`, so that damage is refused now and not an hour in."""
        data = data.with_outputs(config.targets)
        train, validation = data.split("train"), data.split("validation")
        data.verify()
        scalers, inputs = _scalers(config, train), train.with_outputs([])
        marks = tuple(map(case_mark, _spread_over(inputs, MARKED)))
        return cls(config, train, validation, scalers, ranges_of(inputs), marks).with_config(config)

    def with_config(self, config: Config) -> "Task":
        """For other settings, with the same targets or some of them."""
        task = replace(self, config=config)
        if config.features and not self.findings:
            spread = _spread_over(self.train, EXAMINED)
            cases = replace(spread, variables=spread.manifest.variables)
            task = replace(task, findings=examine(list(cases)))
            if not task.card().corrected:
                warnings.warn(UNFORESEEN, stacklevel=2)
        outputs = task.card().outputs
        train, validation = (data.with_outputs(outputs) for data in (self.train, self.validation))
        unchanged = config.pressure_transform == self.config.pressure_transform
        scalers = self.scalers if unchanged else _scalers(config, train)
        return replace(task, train=train, validation=validation, scalers=scalers)

    def members(self) -> list["Task"]:
        """One for each network of an ensemble. No two seeds' ensembles share one."""
        first, count = self.config.seed, self.config.ensemble
        seeds = [first, *np.random.SeedSequence(first).generate_state(count - 1).tolist()]
        configs = (self.config.model_copy(update={"ensemble": 1, "seed": seed}) for seed in seeds)
        return [replace(self, config=config) for config in configs]

    def card(self) -> Card:
        values, manifest = self.config.model_dump(mode="json"), self.train.manifest
        to_predict = {key: values.pop(key) for key in SurrogateConfig.model_fields}
        return Card(
            config=SurrogateConfig(**to_predict),
            grid=self.train.grid,
            scalers=self.scalers,
            ranges=self.ranges,
            findings=self.findings,
            training=values,
            data_fingerprint=manifest.fingerprint,
            validation_fingerprint=manifest.digests["validation"][:16],
            trained_on=self.marks,
        )


def _spread_over(cases: Dataset, most: int) -> Dataset:
    return cases.subset(slice(None, None, math.ceil(len(cases) / most)))


def _scalers(config: Config, train: Dataset) -> dict[str, Scaler]:
    names = (*scaled_inputs(train.variables), *train.grid.axes, "time", *config.targets)
    cases = progress.counted("Reading", train, len(train))
    return fit_scalers(cases, names, config.pressure_transform)
