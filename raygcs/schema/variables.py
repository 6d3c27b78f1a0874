"""Every named quantity of a case: where it lives, its unit and the values it can take.

The store and the array files are driven by this table, so a new quantity is one new line.
"""

from dataclasses import dataclass
from typing import Literal, get_args

from raygcs.schema.grid import Grid

Target = Literal["saturation", "pressure_buildup"]
Split = Literal["train", "validation", "calibration", "test"]
TARGETS: tuple[Target, ...] = get_args(Target)
SPLITS: tuple[Split, ...] = get_args(Split)

DAYS_PER_YEAR = 365.25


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
        return ("time",) * self.in_time + grid.axes * self.in_space

    def shape(self, grid: Grid) -> tuple[int, ...]:
        return (len(grid.time),) * self.in_time + grid.shape * self.in_space


def _field(label: str, unit: str, low: float, high: float) -> Variable:
    return Variable(label, unit, low, high, in_space=True, in_time=True, output=True)


# The ranges are wider than any reservoir's. They are there to catch a wrong unit.
VARIABLES = {
    "active": Variable("inside the reservoir", "1", in_space=True, flag=True),
    "perforation": Variable("open to the well", "1", in_space=True, flag=True),
    "perm_h": Variable("horizontal permeability", "mD", 0, 1e8, in_space=True),
    "perm_v": Variable("vertical permeability", "mD", 0, 1e8, in_space=True),
    "porosity": Variable("porosity", "1", in_space=True),
    "rate": Variable("injection rate", "Mt/yr", 0, 50),
    "initial_pressure": Variable("initial pressure at the top", "bar", 1, 2000),
    "temperature": Variable("temperature", "degC", 0, 260),
    "swi": Variable("irreducible water saturation", "1"),
    "vg_lambda": Variable("van Genuchten factor", "1"),
    "saturation": _field("CO₂ saturation", "1", 0, 1),
    "pressure_buildup": _field("pressure build-up", "bar", -2000, 5000),
    "dissolved": _field("dissolved CO₂ per pore volume", "kg/m3", 0, 300),
    "well_pressure": Variable("bottom-hole pressure", "bar", 0, 7000, in_time=True, output=True),
}
INPUTS = tuple(name for name, variable in VARIABLES.items() if not variable.output)
