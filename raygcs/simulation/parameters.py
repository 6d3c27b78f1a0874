"""What a prior file may set, and the values that each parameter can take."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

WATER_GRADIENT, MAX_LIMIT = 0.1, 740.0  # bar/m; bar, within the fluid tables


class Parameter(NamedTuple):
    low: float
    high: float
    unit: str = ""
    whole: bool = False
    fixed: bool = False  # the grid depends on it, or only its expected value matters


_SWITCH = Parameter(0, 1, whole=True)
_SHARE = Parameter(0, 1, "as a fraction")
_POROSITY = Parameter(0.01, 0.45, "as a fraction")
_LENGTH = Parameter(0.1, 1e6, "m")
_PERMEABILITY = Parameter(1e-4, 1e5, "mD")

# The order of each table is that of a design's coordinates.
_COMMON = {
    "rate": Parameter(0.001, 50, "Mt/yr"),
    "initial_pressure": Parameter(50, 500, "bar"),
    "temperature": Parameter(32, 200, "°C"),
    "swi": Parameter(0, 0.6, "as a fraction"),
}
_STUDY = {
    "vg_lambda": Parameter(0.1, 0.9),
    "thickness": Parameter(12, 200, "m"),
    "log_perm_std": Parameter(0, 3),
    "mean_perm": Parameter(1, 1e5, "mD"),
    "length_z": _LENGTH,
    "length_r": _LENGTH,
    **{
        f"{pattern}_weight": Parameter(0, 100, fixed=True)
        for pattern in ("gaussian", "facies", "channels", "layers")
    },
    "max_materials": Parameter(1, 20, whole=True),
    "max_anisotropy": Parameter(1, 1e4),
}
LAYERED = _COMMON | {
    "aquifer_perm": _PERMEABILITY,
    "aquitard_perm": _PERMEABILITY,
    "log_perm_variance": Parameter(0, 11),
    "aquifer_porosity": _POROSITY,
    "aquitard_porosity": _POROSITY,
    "porosity_variance": Parameter(0, 0.04),
    "sgr": Parameter(0, 0.38, "as a fraction"),
    "co2_exponent": Parameter(1, 8),
    "brine_exponent": Parameter(1, 8),
    "entry_pressure": Parameter(0, 100, "bar"),
    "pore_index": Parameter(0.1, 5),
    "anisotropy": Parameter(1e-4, 1, "as vertical over horizontal"),
    "length_h": _LENGTH,
    "length_z": _LENGTH,
    "injection_time": Parameter(0.1, 200, "years"),
    "regional_gradient": Parameter(-10, 10, "bar/km"),
    "salinity": Parameter(0, 0.25, "as a fraction by mass"),
    "nugget": _SHARE,
    "porosity_correlation": Parameter(-1, 1),
    "dip_x": Parameter(-30, 30, "degrees"),
    "dip_y": Parameter(-30, 30, "degrees"),
    "fold_amplitude": Parameter(-500, 500, "m"),
    "fold_wavelength": _LENGTH,
    "layers": Parameter(1, 25, whole=True),
    "wells": Parameter(1, 20, whole=True),
    "well_x": _SHARE,
    "well_y": _SHARE,
    "well_margin": Parameter(0, 0.5, "as a fraction", fixed=True),
    "limit_ratio": Parameter(1.1, 10),
    **{f"open_{side}": _SWITCH for side in ("west", "east", "south", "north")},
    "initial_saturation": Parameter(0, 0.35, "as a fraction"),
    "fractures": Parameter(0, 2000, whole=True),
    "fracture_length": _LENGTH,
    "fracture_conductivity": Parameter(0, 1e7, "mD·m"),
    "size_x": Parameter(100, 2e5, "m", fixed=True),
    "size_y": Parameter(100, 2e5, "m", fixed=True),
    "thickness": Parameter(1, 2000, "m", fixed=True),
    "monitoring_time": Parameter(0, 1000, "years", fixed=True),
}
# The default radial prior leaves these out, as the comparative study does.
_SITE = {
    name: LAYERED[name]
    for name in ("salinity", "sgr", "injection_time", "monitoring_time", "limit_ratio")
} | {"radius": Parameter(100, 1e5, "m"), "porosity_shift": Parameter(-0.2, 0.2, "as a fraction")}
RADIAL = _COMMON | _STUDY | _SITE


def pressure_limit(drawn: Mapping[str, float], depth: float) -> np.ndarray:
    """What `limit_ratio` means for a well whose first open cell lies at `depth`."""
    hydrostatic = drawn["initial_pressure"] + WATER_GRADIENT * depth
    return np.array(min(drawn["limit_ratio"] * hydrostatic, MAX_LIMIT))
