"""Every setting of a training run, under the flat keys that `--set` and search spaces use."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import Field, model_validator

from raygcs.errors import InputError, unknown
from raygcs.nn.config import LossConfig
from raygcs.nn.models import network_class
from raygcs.records import parse_yaml
from raygcs.surrogate.config import SurrogateConfig

Preset = Literal["paper"]
Layer = tuple[str | Path, Mapping[str, Any]]  # where some settings come from, and their values
BUDGETS = ("epochs", "minutes", "steps")
DEFAULT_EPOCHS = 40

WITH_SECTIONS: dict[str, Any] = {"pretraining": 0.5, "layer_decay": 0.9}  # what `--sections` sets
# The settings with which a surrogate learns from its own geometry alone.
NO_TRANSFER: dict[str, Any] = {
    "lambda_sections": 0,
    "lambda_crossing": 0,
    "lambda_contrastive": 0,
    "lambda_projection": 0,
    "pretraining": 0,
    "frozen": [],
    "layer_decay": 1,
}

# Each network adds its own sizes and number of epochs.
PAPER: dict[str, Any] = {
    "features": False,
    "dropout": 0.0,
    "pressure_transform": "log",
    "lambda_r_saturation": 0.01,
    "lambda_z_saturation": 0.01,
    "lambda_r_pressure": 1.0,
    "lambda_z_pressure": 1.0,
    "learning_rate": 1e-3,
    "weight_decay": 1e-4,
    "batch_size": 5,
    "warmup": 0.0,
    "gradient_clip": None,
    "keep_best": "r2",
}


class Config(SurrogateConfig, LossConfig):
    learning_rate: float = Field(4e-3, gt=0)
    weight_decay: float = Field(1e-6, ge=0)
    gradient_clip: float | None = Field(1.0, gt=0)
    cycles: int = Field(1, ge=1, le=16)  # cosine cycles in the budget, each twice the last
    warmup: float = Field(0.03, ge=0, lt=1)  # share of the budget
    batch_size: int = Field(4, ge=1, le=65_536)  # across all workers
    epochs: int | None = Field(None, ge=1)
    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=1)
    plateau: int | None = Field(None, ge=1)  # validations with no gain that cut the rate tenfold
    patience: int | None = Field(None, ge=1)  # validations with no gain that end training
    curriculum: int = Field(0, ge=0)  # epochs that begin with uniform rock and early times
    pretraining: float = Field(0.0, ge=0, lt=1)  # share of the budget that sections have alone
    frozen: tuple[str, ...] = ()  # parts of the network that stay as pre-training left them
    layer_decay: float = Field(
        1.0, gt=0, le=1
    )  # of the rate after it, for each part before the last
    keep_best: Literal["error", "rmse", "r2"] = "error"  # of the validations, over the fields
    calibrate: bool = True  # intervals, on the calibration split, once training is over
    variance: bool | None = None  # predict one for the intervals; left out, if they are calibrated
    seed: int = Field(0, ge=0, le=2**32)

    @model_validator(mode="after")
    def _has_one_budget(self) -> Self:
        if len(given := [name for name in BUDGETS if getattr(self, name)]) > 1:
            raise ValueError(f"{' and '.join(given)} are both given; choose one budget")
        return self

    @model_validator(mode="after")
    def _has_its_routes(self) -> Self:
        if self.uses_routes and network_class(self.model).NEEDS != "pairs":
            raise ValueError("lambda_crossing and lambda_contrastive need the model dim_adaptive")
        return self

    @property
    def uses_sections(self) -> bool:
        return bool(self.pretraining or self.lambda_sections)

    def require_workers(self, workers: int) -> None:
        if workers > 1 and self.ensemble > 1:
            raise InputError("An ensemble's members train side by side. Leave --workers out.")
        if not 1 <= workers <= self.batch_size:
            raise InputError(
                f"--workers is {workers}; give 1 to {self.batch_size}, the batch size, or raise "
                "batch_size, since each worker needs a case of every batch."
            )

    def steps_per_epoch(self, cases: int) -> int:
        return math.ceil(cases / self.batch_size)

    def total_steps(self, cases: int) -> int:
        """For a budget that is not time."""
        return self.steps or (self.epochs or DEFAULT_EPOCHS) * self.steps_per_epoch(cases)


def layered(*layers: Layer) -> Config:
    return Config(**layered_values(*layers))


def layered_values(*layers: Layer) -> dict[str, Any]:
    """Later layers win, and a budget replaces the one before."""
    merged: dict[str, Any] = {}
    for place, values in layers:
        if any(values.get(name) is not None for name in BUDGETS):
            merged = {key: value for key, value in merged.items() if key not in BUDGETS}
        merged |= values
        Config.parse(merged, place)
    return merged


def flag_values(target: str | None, **flags: Any) -> dict[str, Any]:
    """The config keys that a command's own options set."""
    flags["targets"] = [target] if target else None
    return {key: value for key, value in flags.items() if value is not None}


def with_preset(preset: str | None, *layers: Layer) -> Config:
    """`layers` over the preset of the model that they name."""
    if preset is None:
        return layered(*layers)
    if preset not in get_args(Preset):
        raise InputError(unknown("preset", preset, list(get_args(Preset))))
    return layered(("preset", PAPER | network_class(layered(*layers).model).PAPER), *layers)


def parse_assignments(assignments: Sequence[str] | Mapping[str, Any]) -> dict[str, Any]:
    """`KEY=VALUE` texts, whose values are read as YAML, or a mapping as it is."""
    if isinstance(assignments, Mapping):
        return dict(assignments)
    values = {}
    for text in [assignments] if isinstance(assignments, str) else assignments:
        key, equals, value = text.partition("=")
        if not equals or not value.strip():
            raise InputError(f"--set {text}: write KEY=VALUE, such as dropout=0.1.")
        values[key.strip()] = parse_yaml(value, f"--set {text}")
    return values
