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
MOST_MARGIN = 0.05  # of the end itself, unless the range reaches to about zero
ROUNDING = 1e-5
SHAPES_THE_PRIOR = re.compile("^max_|_weight$|_margin$")  # and says nothing of one case
ROCK = ("perm_h", "perm_v", "porosity")
IN_METRES = re.compile("thickness|relief|perforated length|extent along .|a well's .")


def ranges_of(cases: Iterable[Case]) -> dict[str, Range]:
    seen: dict[str, Range] = {}
    for case in cases:
        for name, (low, high) in _measures(case).items():
            least, most = seen.get(name, (low, high))
            seen[name] = min(least, low), max(most, high)
    return seen


def outside(ranges: Mapping[str, Range], case: Case) -> list[str]:
    """A statement for each input of the case that training did not cover."""
    return [
        f"{name} is {rounded(value)}, and training saw {written(name, ranges[name])}"
        for name, value in beyond(ranges, case).items()
    ]


def beyond(ranges: Mapping[str, Range], case: Case) -> dict[str, float]:
    found = {}
    for name, own in _measures(case).items():
        if name not in ranges:
            continue
        low, high = _with_margins(name, ranges[name])
        if values := [value for value in own if not low <= _spaced(name, value) <= high]:
            found[name] = values[0]
    return found


def written(name: str, span: Range) -> str:
    variable = VARIABLES.get(name.removeprefix("mean "))
    unit = variable.unit_label if variable else "m" * bool(IN_METRES.fullmatch(name))
    return f"{rounded(span[0])} to {rounded(span[1])} {unit.removeprefix('fraction')}".strip()


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def _with_margins(name: str, span: Range) -> Range:
    """On the scale of `_spaced`."""
    low, high = (_spaced(name, end) for end in span)
    margin = MARGIN * (high - low)
    below, above = (
        margin
        if _is_logarithmic(name) or abs(end) < margin / 2
        else min(margin, MOST_MARGIN * abs(end))
        for end in (low, high)
    )
    rounding = ROUNDING * max(abs(low), abs(high))
    return low - below - rounding, high + above + rounding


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
    values |= _layout(case)
    for name, drawn in case.parameters.items():
        if name not in case and name not in values and not SHAPES_THE_PRIOR.search(name):
            values[f"the prior's {name}"] = np.array(drawn)
    return {name: (float(each.min()), float(each.max())) for name, each in values.items()}


def _layout(case: Case) -> dict[str, np.ndarray]:
    """The reservoir's size, and where its wells are open."""
    grid, owners = case.grid, wells.numbers(case)
    sizes = [grid.along(axis, np.diff(edges)) for axis, edges in enumerate(grid.edges)]
    names = ["thickness", *(f"extent along {axis}" for axis in grid.axes[1:])]
    found = {name: (sizes[i] * case["active"]).sum(axis=i).max() for i, name in enumerate(names)}
    found |= {"relief": np.ptp(case.depths[0]), "number of wells": owners.max()}
    if tops := wells.top_cells(case):
        found["perforated length"] = np.array([(sizes[0] * (owners == i + 1)).sum() for i in tops])
        for i, axis in enumerate(grid.axes):
            if axis in ("x", "y"):
                found[f"a well's {axis}"] = grid.centres[i][[cell[i] for cell in tops.values()]]
    return found


def _spaced(name: str, value: float) -> float:
    return math.log(max(value, LOG_FLOOR)) if _is_logarithmic(name) else value


def _is_logarithmic(name: str) -> bool:
    return name.removeprefix("mean ") in LOGARITHMIC or name.endswith("_perm")
