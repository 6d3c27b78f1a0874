"""Every named quantity of a case: where it lives, its unit and the values it can take.

The store and the array files are driven by this table, so a new quantity is one new line.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

from raygcs.schema.grid import MAX_WELLS, Geometry, Grid

Target = Literal["saturation", "pressure_buildup"]
Split = Literal["train", "validation", "calibration", "test"]
TARGETS: tuple[Target, ...] = get_args(Target)
FIELDS = (*TARGETS, "dissolved")
SPLITS: tuple[Split, ...] = get_args(Split)

DAYS_PER_YEAR = 365.25
KG_PER_MT = 1e9


@dataclass(frozen=True)
class Variable:
    label: str
    unit: str
    low: float = 0
    high: float = 1
    in_space: bool = False
    in_time: bool = False
    output: bool = False
    flag: bool = False
    by_well: bool = False
    without: str = ""  # the space axis that a reduced field lacks

    @property
    def title(self) -> str:
        return self.label[0].upper() + self.label[1:]

    @property
    def unit_label(self) -> str:
        return {"1": "fraction", "degC": "°C"}.get(self.unit, self.unit)

    @property
    def axis_label(self) -> str:
        return f"{self.label} ({self.unit_label})"

    def dims(self, grid: Grid) -> tuple[str, ...]:
        space = tuple(axis for axis in grid.axes if self.in_space and axis != self.without)
        return ("time",) * self.in_time + ("well",) * (self.by_well and grid.wells > 0) + space

    def shape(self, grid: Grid) -> tuple[int, ...]:
        sizes = dict(zip(grid.axes, grid.shape, strict=True), time=len(grid.time), well=grid.wells)
        return tuple(sizes[dim] for dim in self.dims(grid))


def _static(label: str, unit: str, low: float = 0, high: float = 1) -> Variable:
    return Variable(label, unit, low, high, in_space=True)


def _field(label: str, unit: str, low: float, high: float) -> Variable:
    return Variable(label, unit, low, high, in_space=True, in_time=True, output=True)


def _series(label: str, unit: str, low: float = 0, high: float = 1, **more: Any) -> Variable:
    return Variable(label, unit, low, high, in_time=True, **more)


# The ranges are wider than any reservoir's. They are there to catch a wrong unit.
VARIABLES = {
    "active": Variable("inside the reservoir", "1", in_space=True, flag=True),
    "perm_h": _static("horizontal permeability", "mD", 0, 1e8),
    "perm_v": _static("vertical permeability", "mD", 0, 1e8),
    "porosity": _static("porosity", "1"),
    "perforation": Variable("open to a well", "1", in_space=True, flag=True),
    "well_number": _static("number of the well, from 1", "1", 0, MAX_WELLS),
    "perm_y": _static("permeability along y", "mD", 0, 1e8),
    "cell_depth": _static("depth below the datum", "m", -1e4, 1e4),
    "cell_volume": _static("bulk volume", "m3", 0, 1e25),
    "entry_pressure": _static("capillary entry pressure", "bar", 0, 1000),
    "initial_saturation": _static("initial gas saturation", "1"),
    "rate": Variable("injection rate", "Mt/yr", 0, 50),
    "initial_pressure": Variable("initial pressure at the top", "bar", 1, 2000),
    "temperature": Variable("temperature", "degC", 0, 260),
    "swi": Variable("irreducible water saturation", "1"),
    "vg_lambda": Variable("van Genuchten factor", "1"),
    "sgr": Variable("residual CO₂ saturation", "1"),
    "co2_exponent": Variable("Brooks–Corey exponent of CO₂", "1", 1, 10),
    "brine_exponent": Variable("Brooks–Corey exponent of brine", "1", 1, 10),
    "pore_index": Variable("pore size distribution index", "1", 0.05, 10),
    "salinity": Variable("salinity", "1", 0, 0.26),
    "regional_gradient": Variable("regional pressure drop along x", "bar/km", -50, 50),
    **{
        f"open_{side}": Variable(f"hydrostatic {side} side", "1", flag=True)
        for side in ("west", "east", "south", "north")
    },
    "injection_time": Variable("injection time", "yr", 0, 3000),
    "pressure_limit": Variable("bottom-hole pressure limit", "bar", 0, 7000, by_well=True),
    "well_share": _series("requested share of the rate", "1", by_well=True),
    "brine_rate": _series("liquid produced less injected", "m3/day", -1e7, 1e7, by_well=True),
    "saturation": _field("CO₂ saturation", "1", 0, 1),
    "pressure_buildup": _field("pressure build-up", "bar", -2000, 5000),
    "dissolved": _field("dissolved CO₂ per pore volume", "kg/m3", 0, 300),
    "well_pressure": _series("bottom-hole pressure", "bar", 0, 7000, by_well=True, output=True),
    "achieved_rate": _series("achieved rate", "Mt/yr", 0, 50, by_well=True, output=True),
    "escaped": _series("CO₂ that has left the grid", "Mt", 0, 1e5, output=True),
}

# Computed from a case and its fields, and never stored.
DERIVED = {
    "plume_extent": _series("plume extent", "m"),
    "peak_buildup": _series("peak pressure build-up", "bar"),
    "highest_saturation": replace(VARIABLES["saturation"], label="highest CO₂ saturation so far"),
    "injected_mass": _series("CO₂ injected so far", "Mt"),
    "gaseous_co2": _series("CO₂ that is not dissolved", "Mt"),
    "mobile_mass": _series("mobile CO₂", "Mt"),
    "structural_mass": _series("structurally trapped CO₂", "Mt"),
    "residual_mass": _series("residually trapped CO₂", "Mt"),
    "dissolved_mass": _series("dissolved CO₂", "Mt"),
    "trapped_mass": _series("CO₂ that is not mobile", "Mt"),
    "mass_error": _series("CO₂ in excess of what was injected", "1"),
    "mass_error_estimate": _series("estimate of the CO₂ in excess of what was injected", "1"),
} | {
    f"{name}_{reduction}": replace(VARIABLES[name], without=axis)
    for name in TARGETS
    for reduction, axis in (("vertical_average", "z"), ("section", "y"))
}

_ALWAYS = ("active", "perm_h", "perm_v", "porosity", "perforation", "rate", "initial_pressure")
REQUIRED: dict[Geometry, tuple[str, ...]] = {
    "radial": (*_ALWAYS, "temperature", "swi", "vg_lambda"),
    "section": _ALWAYS,
    "box": _ALWAYS,
}


def inputs_among(names: Iterable[str]) -> tuple[str, ...]:
    """In the table's order."""
    given = set(names)
    return tuple(name for name, each in VARIABLES.items() if name in given and not each.output)
