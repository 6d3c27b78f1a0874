"""The settings of networks and losses."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator, model_validator

from raygcs.nn.models import MODELS, Model, network_class
from raygcs.records import Record
from raygcs.schema.variables import TARGETS, Target

DEFAULT_MODEL = "ufno"
Modes = Annotated[int, Field(ge=1, le=128)]
Units = Annotated[int, Field(ge=1, le=4096)]
Scale = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]


class NetworkConfig(Record):
    model: Model = DEFAULT_MODEL
    targets: tuple[Target, ...] = Field(TARGETS, min_length=1)
    width: int = Field(16, ge=1, le=512)
    layers: tuple[Units, ...] = Field((128, 64, 32, 16), min_length=1, max_length=16)  # of the mlp
    modes: tuple[Modes, Modes, Modes] = (4, 8, 4)  # vertical, lateral, time; or one for all
    head_width: int = Field(32, ge=1, le=4096)
    dropout: float = Field(0.05, ge=0, lt=1)
    ensemble: int = Field(1, ge=1, le=64)  # networks, each trained apart
    bayes: bool = False  # learn a spread for every weight, by Bayes by Backprop
    prior_scales: tuple[Scale, Scale] = (1.0, 0.05)  # of the two normals that its prior mixes
    prior_share: float = Field(0.5, gt=0, lt=1)  # of the first
    likelihood: bool = False  # train on a predicted mean and variance, not on relative errors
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

    @field_validator("targets")
    @classmethod
    def _once_each(cls, targets: tuple[Target, ...]) -> tuple[Target, ...]:
        return tuple(name for name in TARGETS if name in targets)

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
    lambda_likelihood: Weight = 1.0
    lambda_physics: Weight = 0.0  # mass, bounds and Darcy's law
    lambda_sections: Weight = 0.0  # of sections that are trained on beside the boxes
    lambda_crossing: Weight = 0.0  # of a box's fields from its section, and the reverse
    lambda_contrastive: Weight = 0.0
    lambda_projection: Weight = 0.0
    margin: float = Field(0.5, gt=0, le=2)  # of the contrastive term, as a cosine distance

    @property
    def uses_routes(self) -> bool:
        return bool(self.lambda_crossing or self.lambda_contrastive)

    @property
    def uses_pairs(self) -> bool:
        return self.uses_routes or bool(self.lambda_projection)

    def gradient_weights(self, target: Target) -> tuple[float, float]:
        """λ_z and λ_r."""
        vertical, lateral = gradient_keys(target)
        return getattr(self, vertical), getattr(self, lateral)


def gradient_keys(target: Target) -> tuple[str, str]:
    field = target.removesuffix("_buildup")
    return f"lambda_z_{field}", f"lambda_r_{field}"
