"""The range of every input in the training cases, and what lies outside it."""

import math
import re
from collections.abc import Iterable, Mapping

import numpy as np

from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES, inputs_among
from raygcs.surrogate.scalers import LOG_FLOOR, LOGARITHMIC

Range = tuple[float, float]

# Of a range's width. Without it, one case in ten from the training prior would set some record.
MARGIN = 0.02
ROUNDING = 1e-5
SHAPES_THE_PRIOR = re.compile("^max_|_weight$")  # and says nothing of one case
ROCK = ("perm_h", "perm_v", "porosity")


def ranges_of(cases: Iterable[Case]) -> dict[str, Range]:
    seen: dict[str, Range] = {}
    for case in cases:
        for name, (low, high) in _measures(case).items():
            least, most = seen.get(name, (low, high))
            seen[name] = min(least, low), max(most, high)
    return seen


def outside(ranges: Mapping[str, Range], case: Case) -> list[str]:
    """A statement for each input of the case that training did not cover."""
    found = []
    for name, own in _measures(case).items():
        if name not in ranges:
            continue
        low, high, *ends = (_spaced(name, value) for value in (*ranges[name], *own))
        slack = MARGIN * (high - low) + ROUNDING * max(abs(low), abs(high))
        beyond = [
            v for v, at in zip(own, ends, strict=True) if not low - slack <= at <= high + slack
        ]
        if beyond:
            found.append(
                f"{name} is {beyond[0]:.3g}, and training saw {written(name, ranges[name])}"
            )
    return found


def written(name: str, span: Range) -> str:
    variable = VARIABLES.get(name.removeprefix("mean "))
    unit = variable.unit_label if variable else "m" * (name in ("thickness", "relief"))
    return f"{span[0]:.3g} to {span[1]:.3g} {unit.removeprefix('fraction')}".strip()


def _measures(case: Case) -> dict[str, Range]:
    """Each input's extremes and whatever else a prior drew. The rock is also summed up, since new
    rock can be made of old values."""
    active = case["active"]
    values = {
        name: case[name][active] if VARIABLES[name].in_space else case[name]
        for name in inputs_among(case.values)
        if name not in ("active", "perforation", "well_number")
    }
    for name in ROCK:
        if name in LOGARITHMIC:
            logarithms = np.log(values[name].clip(min=LOG_FLOOR))
            values[f"mean {name}"] = np.exp(logarithms.mean())
            values[f"spread of ln {name}"] = logarithms.std()
        else:
            values[f"mean {name}"] = values[name].mean()
    heights = case.grid.along(0, np.diff(case.grid.edges[0]))
    values["thickness"] = (heights * active).sum(axis=0).max()
    values["relief"] = np.ptp(case.depths[0])
    values["number of wells"] = wells.numbers(case).max()
    for name, drawn in case.parameters.items():
        if name not in case and name not in values and not SHAPES_THE_PRIOR.search(name):
            values[f"the prior's {name}"] = np.array(drawn)
    return {name: (float(each.min()), float(each.max())) for name, each in values.items()}


def _spaced(name: str, value: float) -> float:
    return math.log(max(value, LOG_FLOOR)) if name.removeprefix("mean ") in LOGARITHMIC else value
