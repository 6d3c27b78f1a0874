"""The settings that a surrogate needs in order to predict."""

from typing import Literal

from raygcs.nn.config import NetworkConfig


class SurrogateConfig(NetworkConfig):
    saturation_transform: Literal["none", "logit"] = "none"
    pressure_transform: Literal["asinh", "log", "reference"] = "asinh"  # log cannot give zero
    conserve_mass: bool = True  # with features, where the training cases do
    precision: Literal["auto", "float32", "bfloat16"] = "auto"  # auto: bfloat16 on a GPU
