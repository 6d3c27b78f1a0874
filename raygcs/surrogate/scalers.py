"""The normalisation of Table 2 of the comparative study, fitted on the training cases."""

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from raygcs.records import Record
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES
from raygcs.uncertainty.moments import Moments

Transform = Literal["none", "log", "asinh"]

LOG_FLOOR = 1e-3  # mD or bar: seals and undisturbed pressure have no logarithm
MAX_EXPONENT = 12.0  # keeps an untrained network's output finite
LOGARITHMIC = ("perm_h", "perm_v", "perm_y", "cell_volume", "entry_pressure", "r", "time")
Z_SCORED = (*LOGARITHMIC, "porosity", "cell_depth", "pressure_buildup", "z", "y", "x")


class Scaler(Record):
    """scaled = (transform(value) − shift) / scale. Training saw values from `low` to `high`."""

    transform: Transform
    shift: float = 0
    scale: float = 1
    low: float = 0
    high: float = 0

    def encode(self, value: Tensor) -> Tensor:
        if self.transform != "none":
            value = value.clamp_min(LOG_FLOOR).log() if self.transform == "log" else value.asinh()
        return (value - self.shift) / self.scale

    def decode(self, scaled: Tensor) -> Tensor:
        value = scaled * self.scale + self.shift
        if self.transform == "none":
            return value
        value = value.clamp(-MAX_EXPONENT, MAX_EXPONENT)
        return value.exp() if self.transform == "log" else value.sinh()


def fit_scalers(
    cases: Iterable[Case], names: Sequence[str], pressure_transform: Transform
) -> dict[str, Scaler]:
    """In one pass over the active cells: z-scores for rock, pressure and position, else min-max."""
    transforms: dict[str, Transform] = dict.fromkeys(LOGARITHMIC, "log")
    transforms["pressure_buildup"] = pressure_transform
    plain = {name: Scaler(transform=transforms.get(name, "none")) for name in names}
    moments: dict[str, Moments] = {}
    ranges = dict.fromkeys(names, (np.inf, -np.inf))
    for case in cases:
        for name in names:
            values = _values(case, name)
            ranges[name] = (min(ranges[name][0], values.min()), max(ranges[name][1], values.max()))
            if name in Z_SCORED:
                seen = Moments.of(plain[name].encode(torch.from_numpy(values)).numpy())
                moments[name] = moments[name].merged(seen) if name in moments else seen

    scalers = {}
    for name, (low, high) in ranges.items():
        shift, scale = low, high - low
        if name in moments:
            fitted = moments[name]
            shift, scale = fitted.mean.item(), (fitted.squared_deviations / fitted.count) ** 0.5
        if scale <= 1e-6 * abs(shift):  # constant in training
            scale = abs(shift) or 1.0
        transform = plain[name].transform
        scalers[name] = Scaler(transform=transform, shift=shift, scale=scale, low=low, high=high)
    return scalers


def _values(case: Case, name: str) -> np.ndarray:
    positions = dict(zip(case.grid.axes, case.grid.centres, strict=True), time=case.grid.time)
    if name in positions:
        return np.array(positions[name])
    values = case[name][..., case["active"]] if VARIABLES[name].in_space else case[name]
    return np.array(values, np.float32).ravel()
