"""The quantities that a site file may state."""

from dataclasses import dataclass

from raygcs.schema.grid import Geometry
from raygcs.simulation.parameters import LAYERED, RADIAL
from raygcs.site.units import Measure

DEPTH, POSITION = Measure("m", 100, 10_000), Measure("m", -1e8, 1e8)
RATE, PRESSURE = Measure("Mt/yr", 0.001, 50), Measure("bar", 10, 2000)
UNITS = {"m": "m", "mD": "mD", "bar": "bar", "bar/km": "bar/km", "°C": "degC"}
UNITS |= {"years": "yr", "degrees": "degree", "as a fraction by mass": "salt"}


@dataclass(frozen=True)
class Quantity:
    measure: Measure
    default: float | None = None
    only: Geometry | None = None
    log: bool = False  # the scale of its distributions, unless they say
    fixed: bool = False
    parameter: str = ""  # a prior's name for it, if that differs


def _like(name: str) -> Measure:
    """As a prior may have it."""
    parameter = (RADIAL | LAYERED)[name]
    return Measure(UNITS.get(parameter.unit, ""), parameter.low, parameter.high)


def _of_boxes(name: str, default: float | None, log: bool = False, fixed: bool = False) -> Quantity:
    return Quantity(_like(name), default, "box", log, fixed, name)


QUANTITIES = {
    "depth": Quantity(DEPTH),
    "thickness": Quantity(_like("thickness")),
    "temperature": Quantity(_like("temperature")),
    "salinity": Quantity(_like("salinity")),
    "permeability": Quantity(_like("aquifer_perm"), log=True),
    "porosity": Quantity(_like("aquifer_porosity")),
    "fracture_gradient": Quantity(Measure("bar/m", 0.1, 0.3)),
    "injection_time": Quantity(_like("injection_time"), fixed=True),
    "pressure": Quantity(PRESSURE),
    "pressure_gradient": Quantity(Measure("bar/m", 0.03, 0.25), 0.105),
    "anisotropy": Quantity(_like("anisotropy"), 0.1, log=True),
    "heterogeneity": Quantity(_like("log_perm_std"), 0.5),
    "length_h": Quantity(_like("length_h"), 2000, log=True),
    "length_z": Quantity(_like("length_z"), 10, log=True),
    "swi": Quantity(_like("swi"), 0.2),
    "sgr": Quantity(_like("sgr"), 0.2),
    "review_pressure": Quantity(Measure("bar", 0.01, 200), 1, fixed=True),
    "radius": Quantity(_like("radius"), 1e5, "radial", log=True),
    "vg_lambda": Quantity(_like("vg_lambda"), 0.5, "radial"),
    "size_x": _of_boxes("size_x", 5000, fixed=True),
    "size_y": _of_boxes("size_y", 5000, fixed=True),
    "centre_x": Quantity(POSITION, 0, "box", fixed=True),
    "centre_y": Quantity(POSITION, 0, "box", fixed=True),
    "layers": _of_boxes("layers", 2, fixed=True),
    "seal_permeability": _of_boxes("aquitard_perm", None, log=True),
    "seal_porosity": _of_boxes("aquitard_porosity", 0.1),
    "entry_pressure": _of_boxes("entry_pressure", None, log=True),
    "porosity_std": Quantity(Measure("", 0, 0.2), 0.04, "box"),
    "co2_exponent": _of_boxes("co2_exponent", 2),
    "brine_exponent": _of_boxes("brine_exponent", 3),
    "pore_index": _of_boxes("pore_index", 0.5),
    "dip_x": _of_boxes("dip_x", 0),
    "dip_y": _of_boxes("dip_y", 0),
    "fold_amplitude": _of_boxes("fold_amplitude", 0),
    "fold_wavelength": _of_boxes("fold_wavelength", 7000),
    "regional_gradient": _of_boxes("regional_gradient", 0),
}
REQUIRED = tuple(
    name
    for name, each in QUANTITIES.items()
    if each.default is None and not each.only and name != "pressure"
)
