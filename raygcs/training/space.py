"""A search space: which config keys vary, over what, and how long a trial may run."""

from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from raygcs.errors import InputError
from raygcs.files import shipped_or_own
from raygcs.records import Record, Span, read_yaml
from raygcs.training.config import BUDGETS, Config, Preset, layered, with_preset

Measure = Literal["error", "rmse"]

MAX_CHOICES, MAX_FOLDS = 1000, 20
UNSEARCHABLE = (  # trials that differed in these could not be ranked, or do not use them
    "targets",
    *BUDGETS,
    "ensemble",
    "calibrate",
    "variance",
)


class Rungs(Record):
    """Trials are compared after `first` steps, then `growth` times as many, and so on."""

    first: int = Field(40, ge=1)
    growth: int = Field(3, ge=2)
    count: int = Field(3, ge=1, le=16)

    @property
    def steps(self) -> list[int]:
        return [self.first * self.growth**rung for rung in range(self.count)]


class _SpaceFile(Record):
    preset: Preset | None = None
    config: dict[str, Any] = Field(default_factory=dict)
    search: dict[str, Any] = Field(min_length=1)
    first_trial: dict[str, Any] = Field(default_factory=dict)
    rungs: dict[str, Any] = Field(default_factory=dict)
    folds: int = Field(1, ge=1, le=MAX_FOLDS)
    rank_by: Measure = "error"


class Space(Record):
    config: Config  # the winner's, but for the keys in `search`
    search: dict[str, Span | tuple[Any, ...]]
    first_trial: dict[str, Any]
    rungs: Rungs
    folds: int  # with more than one, a trial has the last rung's steps on each in turn
    rank_by: Measure

    @property
    def metric(self) -> str:
        return f"validation_{self.rank_by}"

    def final_config(self, choice: dict[str, Any]) -> Config:
        return layered(("space", self.config.model_dump() | choice))

    def least(self, key: str) -> Any:
        """The least value that any trial can have."""
        values = self.search.get(key, (getattr(self.config, key),))
        return values.low if isinstance(values, Span) else min(values)

    def trial_config(self, choice: dict[str, Any]) -> Config:
        budget = {"steps": self.rungs.steps[-1], "ensemble": 1}
        return layered(("space", self.config.model_dump() | choice), ("rungs", budget))


def space_path(name: str | Path) -> Path:
    return shipped_or_own(name, "tune_spaces", "search space")


def read_space(path: Path, overrides: dict[str, Any], folds: int | None = None) -> Space:
    """Every value that a trial could take is checked now. A key in `overrides` is not searched."""
    file = _SpaceFile.parse(read_yaml(path), path)
    config = with_preset(file.preset, (f"{path}: config", file.config), ("--set", overrides))

    def checked(section: str, key: str, value: Any) -> Any:
        place = f"{path}: {section}"
        return Config.parse(config.model_dump() | {key: value}, place).model_dump(mode="json")[key]

    search: dict[str, Span | tuple[Any, ...]] = {}
    for key, given in file.search.items():
        if key in UNSEARCHABLE or key in file.config:
            cause = (
                "is under config too" if key in file.config else "must be the same in all trials"
            )
            raise InputError(f"{path}: search: {key} {cause}. Keep it under config alone.")
        if isinstance(given, dict):
            span = search[key] = Span.parse(given, f"{path}: search: {key}")
            checked("search", key, span.low), checked("search", key, span.high)
        elif isinstance(given, list) and 0 < len(given) <= MAX_CHOICES:
            search[key] = tuple(checked("search", key, value) for value in given)
        else:
            raise InputError(f"{path}: search: {key} must list values or give {{low: …, high: …}}.")

    first = {key: checked("first_trial", key, value) for key, value in file.first_trial.items()}
    for key, value in first.items():
        options = search.get(key, ())
        if not (
            options.low <= value <= options.high if isinstance(options, Span) else value in options
        ):
            raise InputError(f"{path}: first_trial: {key} is {value}, which search does not cover.")
    if not (search := {key: values for key, values in search.items() if key not in overrides}):
        raise InputError(f"--set fixes every key that {path} searches. Use `raygcs train`.")
    return Space(
        config=config,
        search=search,
        first_trial={key: value for key, value in first.items() if key in search},
        rungs=Rungs.parse(file.rungs, f"{path}: rungs"),
        folds=folds or file.folds,
        rank_by=file.rank_by,
    )
