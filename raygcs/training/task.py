"""One training run's settings, data and scalers: checked, and ready to send to a worker."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np
from torch import Tensor

from raygcs import progress
from raygcs.data.dataset import Dataset
from raygcs.errors import InputError
from raygcs.metrics.heterogeneity import log_spread
from raygcs.nn.models import network_class
from raygcs.schema.flat_box import flat_box
from raygcs.schema.variables import TARGETS, VARIABLES
from raygcs.surrogate.card import Card, Parent, Sections, case_mark
from raygcs.surrogate.channels import scaled_inputs
from raygcs.surrogate.config import SurrogateConfig
from raygcs.surrogate.findings import Findings, examine
from raygcs.surrogate.ranges import Range, ranges_of
from raygcs.surrogate.scalers import Scaler, fit_parameter_scalers, fit_scalers
from raygcs.training.config import Config
from raygcs.training.sections import offered_sections, require_sections, without_twins

EXAMINED, MARKED = 12, 200  # training cases
UNFORESEEN = (
    "The forecast is far from these cases, whose simulator had something that their inputs do not "
    "show. The network will learn without features."
)


@dataclass(frozen=True)
class Start:
    """A trained surrogate to go on from. Its scalers and findings stay."""

    location: str
    card: Card
    weights: dict[str, Tensor]


@dataclass(frozen=True)
class Task:
    config: Config
    train: Dataset
    validation: Dataset
    offered: Dataset | None  # the sections that may be trained on
    start: Start | None
    ranges: dict[str, Range]
    marks: tuple[str, ...]
    scalers: dict[str, Scaler] = field(default_factory=dict)
    parameters: dict[str, Scaler] = field(default_factory=dict)
    section_ranges: dict[str, Range] = field(default_factory=dict)
    findings: Findings | None = None
    easiest_first: tuple[int, ...] = ()  # the training cases, by the spread of their permeability

    @classmethod
    def prepare(
        cls,
        config: Config,
        data: Dataset,
        sections: Dataset | None = None,
        start: Start | None = None,
    ) -> Task:
        """Reads all of `data`, so that damage is refused now and not an hour in."""
        data = data.with_outputs(config.targets)
        train, validation = data.split("train"), data.split("validation")
        offered = offered_sections(data, sections)
        for each in filter(None, (data, offered)):
            each.verify()
        return cls._of(config, train, validation, offered, start)

    @classmethod
    def _of(
        cls,
        config: Config,
        train: Dataset,
        validation: Dataset,
        offered: Dataset | None,
        start: Start | None,
    ) -> Task:
        inputs = train.with_outputs([])
        marks = tuple(map(case_mark, _spread_over(inputs, MARKED)))
        task = cls(config, train, validation, offered, start, ranges_of(inputs), marks)
        if start:
            card = start.card
            task = replace(task, scalers=card.scalers, parameters=card.parameters)
            marks = tuple(dict.fromkeys((*card.trained_on, *marks)))
            task = replace(task, findings=card.findings, marks=marks)
        return task.with_config(config)

    def with_config(self, config: Config) -> Task:
        """For other settings, with the same targets or some of them."""
        require_sections(config, self.train, self.offered)
        task = replace(self, config=config)
        if config.features and not self.findings:
            spread = _spread_over(self.train, EXAMINED)
            cases = replace(spread, variables=spread.manifest.variables)
            task = replace(task, findings=examine(list(cases)))
            if not task.card().corrected:
                warnings.warn(UNFORESEEN, stacklevel=2)
        train, validation = map(task._read, (self.train, self.validation))
        task = replace(task, train=train, validation=validation)
        if not self.start and (not self.scalers or _scaling(config) != _scaling(self.config)):
            task = replace(task, scalers=task._fitted_scalers())
        if _reads_parameters(config) and not self.parameters:
            task = replace(task, parameters=_parameter_scalers(train))
        if (sections := task.sections or task.twins) and not self.section_ranges:
            task = replace(task, section_ranges=ranges_of(sections.with_outputs([])))
        if config.curriculum and not self.easiest_first:
            spreads = [log_spread(c["perm_h"], c["active"]) for c in train.with_outputs([])]
            task = replace(task, easiest_first=tuple(np.argsort(spreads).tolist()))
        return task

    @property
    def sections(self) -> Dataset | None:
        return self._read(self.offered) if self.offered and self.config.uses_sections else None

    @property
    def twins(self) -> Dataset | None:
        """The section of each training case, if the loss needs them."""
        found = self.train.sections if self.config.uses_pairs else None
        return self._read(found) if found else None

    @property
    def skips_weights(self) -> bool:
        return network_class(self.config.model).NEEDS == "pairs"

    def members(self) -> list[Task]:
        """One for each network of an ensemble. No two seeds' ensembles share one."""
        first, count, tasks = self.config.seed, self.config.ensemble, []
        seeds = [first, *np.random.SeedSequence(first).generate_state(count - 1).tolist()]
        for place, seed in enumerate(seeds):
            config, start = self.config.model_copy(update={"ensemble": 1, "seed": seed}), self.start
            if start and count > 1:
                prefix, weights = f"members.{place}.", start.weights.items()
                own = {k.removeprefix(prefix): v for k, v in weights if k.startswith(prefix)}
                start = replace(start, weights=own)
            tasks.append(replace(self, config=config, start=start))
        return tasks

    def require_folds(self, count: int) -> None:
        if (held := len({*self.train.realisations, *self.validation.realisations})) < count:
            raise InputError(
                f"{count} folds need as many realisations to train and validate on, and "
                f"{self.train.folder} has {held}. Give fewer --folds."
            )

    def folds(self, count: int) -> Iterator[Task]:
        """Each validates on its share of the training and validation cases, by realisation, and
        owes nothing to that share or to its sections."""
        pool = replace(self.train, indices=np.union1d(self.train.indices, self.validation.indices))
        numbers, owners = np.unique(pool.realisations, return_inverse=True)
        places = np.random.default_rng(self.config.seed).permutation(len(numbers))[owners] % count
        for fold in range(count):
            train, held = (pool.subset(np.flatnonzero(m)) for m in (places != fold, places == fold))
            offered = self.offered and without_twins(self.offered, held)
            yield Task._of(self.config, train, held, offered, self.start)

    def card(self) -> Card:
        config, manifest, start = self.config, self.train.manifest, self.start
        values = config.model_dump(mode="json")
        to_predict = {key: values.pop(key) for key in SurrogateConfig.model_fields}
        sections = parent = None
        if self.offered and (config.uses_sections or config.uses_pairs):
            sections = Sections(
                grid=self.offered.grid,
                ranges=self.section_ranges,
                served=bool(config.lambda_sections),
                crossed=bool(config.lambda_sections and config.lambda_crossing),
            )
        if start:
            parent = Parent(location=start.location, data_fingerprint=start.card.data_fingerprint)
        return Card(
            config=SurrogateConfig(**to_predict),
            grid=self.train.grid,
            scalers=self.scalers,
            ranges=self.ranges,
            parameters=self.parameters if _reads_parameters(config) else {},
            sections=sections,
            parent=parent,
            findings=self.findings,
            training=values,
            data_fingerprint=manifest.fingerprint,
            validation_fingerprint=manifest.digests["validation"][:16],
            trained_on=self.marks,
        )

    def _read(self, data: Dataset) -> Dataset:
        """With the outputs that the loss needs."""
        outputs = self.card().outputs
        if self.config.lambda_physics:
            held = (name for name in data.manifest.variables if VARIABLES[name].output)
            outputs = tuple(dict.fromkeys((*TARGETS, *outputs, *held)))
        return data.with_outputs(outputs)

    def _fitted_scalers(self) -> dict[str, Scaler]:
        train, sections = self.train, self.sections or ()
        names = (*scaled_inputs(train.variables), *train.grid.axes, "time", *self.config.targets)
        cases = chain(train, (flat_box(section, names) for section in sections))
        return fit_scalers(
            progress.counted("Reading", cases, len(train) + len(sections)), names, self.config
        )


def _spread_over(cases: Dataset, most: int) -> Dataset:
    return cases.subset(slice(None, None, math.ceil(len(cases) / most)))


def _scaling(config: Config) -> object:
    return config.saturation_transform, config.pressure_transform, config.uses_sections


def _reads_parameters(config: Config) -> bool:
    return network_class(config.model).NEEDS == "parameters"


def _parameter_scalers(train: Dataset) -> dict[str, Scaler]:
    if scalers := fit_parameter_scalers([case.parameters for case in train.bare]):
        return scalers
    raise InputError(
        f"The mlp reads the parameters that a prior drew, and none varies in {train.folder}. Make "
        f"such cases with `raygcs simulate {train.grid.geometry} --cases 500 --out DATA`."
    )
