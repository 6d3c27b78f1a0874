"""The settings of networks and losses. Free of torch, so that a mistake is refused at once."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from raygcs.records import Record
from raygcs.schema.variables import Target

Model = Literal["fno", "ufno"]
Modes = Annotated[int, Field(ge=1, le=128)]
Weight = Annotated[float, Field(ge=0)]


class NetworkConfig(Record):
    model: Model = "ufno"
    width: int = Field(16, ge=1, le=512)
    modes: tuple[Modes, Modes, Modes] = (4, 8, 4)  # vertical, lateral, time; or one for all
    head_width: int = Field(32, ge=1, le=4096)
    dropout: float = Field(0.05, ge=0, lt=1)
    exact: bool = False  # compute padding and inactive rows, as published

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

    def gradient_weights(self, target: Target) -> tuple[float, float]:
        """λ_z and λ_r."""
        if target == "saturation":
            return self.lambda_z_saturation, self.lambda_r_saturation
        return self.lambda_z_pressure, self.lambda_r_pressure
