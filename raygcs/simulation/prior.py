"""A prior: each parameter's value, span or choices, read from YAML files."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from raygcs.errors import InputError, unknown
from raygcs.files import shipped_or_own
from raygcs.records import Record, Span, read_yaml
from raygcs.simulation.parameters import LAYERED, RADIAL, Parameter

Kind = Literal["radial", "section", "box", "paired"]
Values = Span | tuple[float, ...]  # a fixed value is a single choice

DEFAULTS: dict[Kind, tuple[str, ...]] = {
    "radial": ("radial",),
    "section": ("box", "section"),
    "box": ("box",),
    "paired": ("box",),
}
MAX_CHOICES = 1000
SHALLOWEST = 30.0  # bar; the fluid tables begin a little below
HEAVIEST_BRINE = 0.12  # bar/m


class Prior(Record):
    values: dict[str, Values]

    @property
    def varied(self) -> list[str]:
        return [k for k, v in self.values.items() if isinstance(v, Span) or len(v) > 1]

    def extent(self, name: str) -> tuple[float, float]:
        given = self.values[name]
        return (given.low, given.high) if isinstance(given, Span) else (min(given), max(given))

    def at(self, point: np.ndarray) -> dict[str, float]:
        """`point` has a coordinate from 0 to 1 for each of `varied`."""
        shares = dict(zip(self.varied, point.tolist(), strict=True))
        return {name: _quantile(given, shares.get(name, 0)) for name, given in self.values.items()}

    def point_of(self, drawn: Mapping[str, float]) -> np.ndarray:
        """The inverse of `at`. A choice lies in the middle of its band."""
        return np.array([_share(self.values[name], drawn[name]) for name in self.varied])

    def changed_by(self, kind: Kind, name: str) -> Prior:
        """With the parameters that a prior file sets."""
        keys, values = (
            read_yaml(shipped_or_own(name, "priors", "prior")),
            read_prior(kind, name).values,
        )
        return Prior(values=self.values | {key: values[key] for key in keys})


def read_prior(kind: Kind, own: str | Path | None = None) -> Prior:
    """The defaults, with whatever `own` sets in their place."""
    path = shipped_or_own(own or DEFAULTS[kind][-1], "priors", "prior")
    return prior_with(kind, read_yaml(path), path)


def prior_with(kind: Kind, changes: Mapping[str, Any], source: Path) -> Prior:
    """`changes` are as a prior file holds them."""
    table = RADIAL if kind == "radial" else LAYERED
    values: dict[str, Values] = {}
    defaults = (shipped_or_own(name, "priors", "prior") for name in DEFAULTS[kind])
    for path, lines in (*((path, read_yaml(path)) for path in defaults), (source, changes)):
        for key, given in lines.items():
            if key not in table:
                raise InputError(f"{path}: {unknown(f'{kind} parameter', str(key), list(table))}")
            values[key] = _checked(given, table[key], f"{path}: {key}")
    prior = Prior(values={name: values[name] for name in table if name in values})
    (_require_radial if kind == "radial" else _require_depth)(prior, source)
    return prior


def _quantile(given: Values, share: float) -> float:
    if not isinstance(given, Span):
        return given[min(int(share * len(given)), len(given) - 1)]
    low, high = np.log([given.low, given.high]) if given.log else (given.low, given.high)
    value = low + (high - low) * share
    return float(np.exp(value) if given.log else value)


def _share(given: Values, value: float) -> float:
    if not isinstance(given, Span):
        return float((np.abs(np.subtract(given, value)).argmin() + 0.5) / len(given))
    ends = np.array([given.low, given.high, value])
    low, high, at = np.log(ends) if given.log else ends
    return float((at - low) / (high - low))


def _checked(given: Any, parameter: Parameter, place: str) -> Values:
    if parameter.fixed and isinstance(given, dict | list):
        raise InputError(f"{place} must be one number, the same in all cases.")
    values: Values
    if isinstance(given, dict):
        values = Span.parse(given, place)
        numbers = [values.low, values.high]
    else:
        listed = given if isinstance(given, list) else [given]
        if not 0 < len(listed) <= MAX_CHOICES:
            raise InputError(f"{place} must list from 1 to {MAX_CHOICES:,} values.")
        values = tuple(numbers := [_number(value, place) for value in listed])
    if parameter.whole and (isinstance(values, Span) or any(number % 1 for number in numbers)):
        raise InputError(f"{place} must be a whole number, or a list of them such as [0, 1].")
    for number in numbers:
        if not parameter.low <= number <= parameter.high:
            allowed = f"{parameter.low:g} to {parameter.high:g} {parameter.unit}".strip()
            raise InputError(f"{place} has {number:g}; give values from {allowed}.")
    return values


def _number(value: Any, place: str) -> float:
    try:
        return float(value)  # YAML reads 1e3 as text
    except TypeError, ValueError, OverflowError:
        raise InputError(
            f"{place} has {str(value)[:60]!r}. Give a number without its unit, a list of numbers, "
            "or {low: …, high: …}."
        ) from None


def _require_radial(prior: Prior, path: Path) -> None:
    if "monitoring_time" in prior.values and "injection_time" not in prior.values:
        raise InputError(f"{path}: monitoring_time follows injection_time, so give that too.")
    if not any(prior.extent(name)[0] for name in prior.values if name.endswith("_weight")):
        raise InputError(f"{path}: every pattern's weight is 0. Give one of them more.")


def _require_depth(prior: Prior, path: Path) -> None:
    def largest(name: str) -> float:
        return max(map(abs, prior.extent(name)))

    dips = (np.tan(np.radians(largest(f"dip_{a}"))) * largest(f"size_{a}") / 2 for a in "xy")
    rise = HEAVIEST_BRINE * (sum(dips) + largest("fold_amplitude"))
    drop = largest("regional_gradient") * largest("size_x") / 2000
    if (least := prior.extent("initial_pressure")[0] - rise - drop) < SHALLOWEST:
        raise InputError(
            f"{path}: with these dips and gradients the pressure at the crest can be {least:.0f} "
            f"bar, below the least of {SHALLOWEST:g}. Raise initial_pressure, or lessen them."
        )
