"""Which inputs of a case become which channels. For a radial case, the twelve published ones."""

from collections.abc import Collection

from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES, inputs_among

UNSCALED = ("active", "well_number")
SCHEDULED = ("injection_time", "well_share")


def scaled_inputs(names: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in inputs_among(names) if name not in UNSCALED)


def static_channels(grid: Grid, names: Collection[str]) -> tuple[str, ...]:
    """A radial reservoir ends at a row, but others may have holes, which `active` shows."""
    constant = (name for name in scaled_inputs(names) if not VARIABLES[name].in_time)
    return (*constant, *grid.axes, *["active"] * (grid.geometry != "radial"))


def time_channels(names: Collection[str]) -> tuple[str, ...]:
    """With a schedule: the rate asked of a cell's well, and all wells' rate and mass so far."""
    scheduled = any(name in names for name in SCHEDULED)
    asked = ("well_rate", "total_rate", "total_mass") * scheduled
    return ("time", *asked, *["brine_rate"] * ("brine_rate" in names))
