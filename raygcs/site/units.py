"""Numbers with units, as engineers write them."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import pint

from raygcs.errors import InputError

NUMBER = re.compile(r"([+-]?(?:\d+(?:[, ]\d{3})*(?:[.,]\d*)?|\.\d+)(?:[eE][+-]?\d+)?) *(.*)")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
# pint evaluates whatever it is given, so it gets only names and small powers.
UNIT = re.compile(r"[^\W\d_]+(\^?[23])?( ?[/*] ?[^\W\d_]+(\^?[23])?){0,3}")
COUNTED_IN_THOUSANDS = ("ppm", "mg/l", "mg/kg")
LONGEST = 80  # characters
# In any case. pint takes kt for knots, md for millidays and a ton for 907 kg.
SPELLINGS = {
    **{name.lower(): name for name in ("m", "km", "ft", "bar", "psi", "MPa", "kPa", "ppm")},
    **dict.fromkeys(("%", "wt%", "wt %", "pu", "p.u."), "percent"),
    **dict.fromkeys(("", "v/v", "dec", "frac", "fraction"), "dimensionless"),
    **dict.fromkeys(("ton", "tons"), "ambiguous"),
    "md": "millidarcy",
    "kt": "kilotonne",
    "y": "year",
    "yrs": "year",
    "bara": "bar",
    "psia": "psi",
    "tpa": "tonne/year",
    "ktpa": "kilotonne/year",
    "mtpa": "megatonne/year",
    "ppg": "pound/gallon",
    "sg": "g/cm^3",
    "°": "degree",
}
IN_CONTEXT = {
    "m": {"f": "ft"},
    "mD": {"d": "darcy"},
    "degC": {
        f"{sign}{scale}": f"deg{scale.upper()}"
        for sign in ("", "°", "° ", "º", "deg", "deg ")
        for scale in "cf"
    },
}
SALT = np.linspace(0, 1, 201)  # by mass
SALT_PER_LITRE = SALT * (998.2 + 700 * SALT + 240 * SALT**2)  # g, of NaCl brine at 20 °C


@dataclass(frozen=True)
class Measure:
    """The unit that we compute in, and the values that make sense in it."""

    unit: str
    low: float
    high: float

    def read(self, text: str, place: str, unit: str = "") -> float:
        """`unit` is that of a number without one, as a column's heading gives it."""
        plain = " ".join(text.replace("−", "-").split())
        if len(plain) > LONGEST or not (found := NUMBER.fullmatch(plain)):
            raise InputError(f"{place} is {text[:LONGEST]!r}, which is not a number{self._like}.")
        unit = found[2] or unit
        place = f"{place} is {found[1]} {unit}".strip()
        numbers = _readings(found[1])[: 1 if unit.lower() in COUNTED_IN_THOUSANDS else None]
        values = [self.converted(number, unit, place) for number in numbers]
        if len(allowed := [value for value in values if self.low <= value <= self.high]) > 1:
            raise InputError(f"{place}, which can be read in two ways. Leave out the comma.")
        if not allowed:
            raise InputError(f"{place}; it must be from {self.span}. Check its unit.")
        return allowed[0]

    def difference(self, text: str, place: str) -> float:
        """Such as a deviation, which is the same in °C and in K."""
        value = Measure(self.unit, -np.inf, np.inf).read(text, place)
        return value - self.converted(0, NUMBER.sub(r"\2", " ".join(text.split())), place)

    def converted(self, number: float, unit: str, place: str) -> float:
        if not unit and self.unit not in ("", "salt"):
            raise InputError(f"{place}, with no unit. Give one, such as {self.label}.")
        if not (line := _line(unit, self.unit)):
            raise InputError(f"{place}, whose unit is unknown or is not like {self.label or '%'}.")
        value = round(line[0] * number + line[1], 12)
        return float(np.interp(value, SALT_PER_LITRE, SALT, left=-1)) if line[2] else value

    @property
    def label(self) -> str:
        return {"degC": "°C", "salt": "", "degree": "°"}.get(self.unit, self.unit)

    @property
    def span(self) -> str:
        return f"{self.low:,g} to {self.high:,g} {self.label}".strip()

    @property
    def _like(self) -> str:
        return f" with a unit such as {self.label}" * bool(self.label)


def _readings(digits: str) -> list[float]:
    """A comma may mark thousands or decimals."""
    digits, found = digits.replace(" ", ""), []
    if GROUPED.fullmatch(digits):
        found.append(float(digits.replace(",", "")))
    if digits.count(",") + digits.count(".") < 2:
        found.append(float(digits.replace(",", ".")))
    return found


@cache
def _line(written: str, wanted: str) -> tuple[float, float, bool] | None:
    """Slope and offset from one unit to the other, and whether that gives salt in g/L."""
    spellings = SPELLINGS | IN_CONTEXT.get(wanted, {})
    plain = written.replace("²", "2").replace("³", "3").replace(" per ", "/")
    plain = spellings.get(plain.lower()) or re.sub(
        r"[^\W\d_]+", lambda word: spellings.get(word[0].lower(), word[0]), plain
    )
    if not UNIT.fullmatch(plain):
        return None
    units = _registry()
    try:
        given = units.Quantity(np.array([0.0, 1.0]), re.sub(r"\^?([23])", r"**\1", plain))
        density = given.check("[density]")
        if wanted == "bar/m" and density:  # a mud weight
            given = given * units.standard_gravity
        salt = wanted == "salt" and density
        target = "g/L" if salt else {"salt": "", "mD": "millidarcy"}.get(wanted, wanted)
        zero, one = given.to(target).magnitude
    except pint.PintError, ValueError:
        return None
    return one - zero, zero, salt


@cache
def _registry() -> pint.UnitRegistry:
    return pint.UnitRegistry()
