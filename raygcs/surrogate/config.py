"""The settings that a surrogate needs in order to predict."""

from typing import Literal

from pydantic import Field, field_validator

from raygcs.nn.config import NetworkConfig
from raygcs.schema.variables import TARGETS, Target


class SurrogateConfig(NetworkConfig):
    targets: tuple[Target, ...] = Field(TARGETS, min_length=1)
    pressure_transform: Literal["asinh", "log"] = "asinh"  # log cannot give zero or less
    conserve_mass: bool = True  # with features, where the training cases do
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 on a GPU

    @field_validator("targets")
    @classmethod
    def _once_each(cls, targets: tuple[Target, ...]) -> tuple[Target, ...]:
        return tuple(name for name in TARGETS if name in targets)
