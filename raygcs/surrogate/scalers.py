"""The normalisation of Table 2 of the comparative study, fitted on the training cases."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from raygcs.records import Record
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.config import SurrogateConfig
from raygcs.uncertainty.moments import Moments

Transform = Literal["none", "log", "asinh", "logit"]

LOG_FLOOR = 1e-3  # mD or bar: seals and undisturbed pressure have no logarithm
EPSILON, REFERENCE_PRESSURE = 1e-6, 10.0  # of eq. 15 and 16 of the dimension-adaptive paper; bar
DECADES = 20  # a parameter whose ends are this far apart is scaled by its logarithm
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
        if self.transform == "logit":
            value = ((value + EPSILON) / (1 - value + EPSILON)).clamp_min(EPSILON / 2).log()
        elif self.transform != "none":
            value = value.clamp_min(LOG_FLOOR).log() if self.transform == "log" else value.asinh()
        return (value - self.shift) / self.scale

    def decode(self, scaled: Tensor) -> Tensor:
        value = scaled * self.scale + self.shift
        if self.transform == "none":
            return value
        if self.transform == "logit":
            return (1 + 2 * EPSILON) * value.sigmoid() - EPSILON
        value = value.clamp(-MAX_EXPONENT, MAX_EXPONENT)
        return value.exp() if self.transform == "log" else value.sinh()


def fit_scalers(
    cases: Iterable[Case], names: Sequence[str], config: SurrogateConfig
) -> dict[str, Scaler]:
    """In one pass over the active cells: z-scores for rock, pressure and position, else min-max."""
    transforms: dict[str, Transform] = dict.fromkeys(LOGARITHMIC, "log")
    published = {}  # whose scales owe nothing to the data
    if config.saturation_transform == "logit":
        published["saturation"] = Scaler(transform="logit")
    if config.pressure_transform == "reference":
        published["pressure_buildup"] = Scaler(transform="none", scale=REFERENCE_PRESSURE)
    else:
        transforms["pressure_buildup"] = config.pressure_transform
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
    return {name: published.get(name, scaler) for name, scaler in scalers.items()}


def fit_parameter_scalers(drawn: Sequence[Mapping[str, float]]) -> dict[str, Scaler]:
    """To 0 and 1, for each parameter that all of the cases have and that varies among them."""
    scalers = {}
    for name in sorted(set(drawn[0]).intersection(*drawn)):
        low, high = min(each[name] for each in drawn), max(each[name] for each in drawn)
        transform: Transform = "log" if low >= LOG_FLOOR and high > DECADES * low else "none"
        start, end = Scaler(transform=transform).encode(torch.tensor([low, high])).tolist()
        if end > start:
            scalers[name] = Scaler(
                transform=transform, shift=start, scale=end - start, low=low, high=high
            )
    return scalers


def _values(case: Case, name: str) -> np.ndarray:
    positions = dict(zip(case.grid.axes, case.grid.centres, strict=True), time=case.grid.time)
    if name in positions:
        return np.array(positions[name])
    values = case[name][..., case["active"]] if VARIABLES[name].in_space else case[name]
    return np.array(values, np.float32).ravel()
