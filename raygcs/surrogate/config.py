"""The settings that a surrogate needs in order to predict."""

from typing import Literal

from raygcs.nn.config import NetworkConfig

Precision = Literal["auto", "float32", "bfloat16"]


class SurrogateConfig(NetworkConfig):
    saturation_transform: Literal["none", "logit"] = "none"
    pressure_transform: Literal["asinh", "log", "reference"] = "asinh"  # log cannot give zero
    conserve_mass: bool = True  # with features, where the training cases do
    precision: Precision = "auto"  # auto: bfloat16 for training on a GPU
