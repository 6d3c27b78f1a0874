"""The settings of networks and losses."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from raygcs.nn.models import MODELS, Model, network_class
from raygcs.records import Record
from raygcs.schema.variables import Target

DEFAULT_MODEL = "ufno"
Modes = Annotated[int, Field(ge=1, le=128)]
Scale = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]


class NetworkConfig(Record):
    model: Model = DEFAULT_MODEL
    width: int = Field(16, ge=1, le=512)
    modes: tuple[Modes, Modes, Modes] = (4, 8, 4)  # vertical, lateral, time; or one for all
    head_width: int = Field(32, ge=1, le=4096)
    dropout: float = Field(0.05, ge=0, lt=1)
    ensemble: int = Field(1, ge=1, le=64)  # networks, each trained apart
    bayes: bool = False  # learn a spread for every weight, by Bayes by Backprop
    prior_scales: tuple[Scale, Scale] = (1.0, 0.05)  # of the two normals that its prior mixes
    prior_share: float = Field(0.5, gt=0, lt=1)  # of the first
    exact: bool = False  # compute padding and inactive rows, as published
    features: bool = True  # correct a forecast from physics; else use the published inputs alone

    @model_validator(mode="before")
    @classmethod
    def _with_the_models_defaults(cls, values: Any) -> Any:
        if not isinstance(values, dict) or values.get("model") not in MODELS:
            return values
        own = network_class(values["model"]).DEFAULTS
        return {key: value for key, value in own.items() if key in cls.model_fields} | values

    @property
    def is_random(self) -> bool:
        """Whether two samples can differ."""
        return bool(self.dropout or self.bayes or self.ensemble > 1)

    @field_validator("modes", mode="before")
    @classmethod
    def _one_for_all(cls, modes: Any) -> Any:
        return (modes,) * 3 if isinstance(modes, int) else modes


class LossConfig(Record):
    lambda_r_saturation: Weight = 0.01
    lambda_z_saturation: Weight = 0.01
    lambda_r_pressure: Weight = 0.01
    lambda_z_pressure: Weight = 0.01
    loss_units: Literal["scaled", "physical"] = "scaled"  # physical favours the peaks
    lambda_extras: Weight = 0.1  # of each further output's relative L2
    lambda_kl: Weight = 0.1  # β of eq. 18, on the divergence for each value trained on

    def gradient_weights(self, target: Target) -> tuple[float, float]:
        """λ_z and λ_r."""
        vertical, lateral = gradient_keys(target)
        return getattr(self, vertical), getattr(self, lateral)


def gradient_keys(target: Target) -> tuple[str, str]:
    field = target.removesuffix("_buildup")
    return f"lambda_z_{field}", f"lambda_r_{field}"
