"""What is known of a quantity: one value, or a distribution between bounds."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
from scipy.special import ndtr, ndtri

from raygcs.errors import InputError
from raygcs.site.entries import Entry
from raygcs.site.units import Measure

CUT = 3.0  # deviations, past which a normal is cut
TO_P90 = NormalDist().inv_cdf(0.9)
FORMS = (("low", "high"), ("low", "mode", "high"), ("p10", "p90"), ("mean", "std"))


@dataclass(frozen=True)
class Distribution:
    """With `log`, the numbers are logarithms."""

    shape: Literal["fixed", "uniform", "triangular", "normal"]
    low: float
    high: float
    middle: float = 0
    deviation: float = 0
    log: bool = False

    @classmethod
    def fixed(cls, value: float) -> Distribution:
        return cls("fixed", value, value)

    def at(self, shares: np.ndarray | float) -> np.ndarray:
        """The values below which these shares of it lie."""
        shares, width = np.asarray(shares, float), self.high - self.low
        if self.shape == "normal":
            first, last = ndtr((np.array([self.low, self.high]) - self.middle) / self.deviation)
            values = self.middle + self.deviation * ndtri(first + (last - first) * shares)
        elif self.shape == "triangular":
            rising = self.low + np.sqrt(shares * width * (self.middle - self.low))
            falling = self.high - np.sqrt((1 - shares) * width * (self.high - self.middle))
            values = np.where(rising < self.middle, rising, falling)
        else:
            values = self.low + width * shares
        return np.exp(values) if self.log else values


def read_distribution(entry: Entry, measure: Measure, log: bool) -> Distribution:
    """`log` holds unless the entry says otherwise, or gives a mean."""
    if entry.is_text:
        return Distribution.fixed(entry.number(measure))
    given = entry.keyed(["low", "high", "mode", "p10", "p90", "mean", "std", "log"])
    log = given.pop("log").flag if "log" in given else log and "mean" not in given
    if not (form := next((form for form in FORMS if set(form) == set(given)), None)):
        forms = "; ".join(" and ".join(form) for form in FORMS)
        raise InputError(f"{entry.place} must have one of: {forms}.")
    numbers = [given[key].number(measure) for key in form if key != "std"]
    if log and min(numbers) <= 0:
        raise InputError(f"{entry.place} reaches zero, which a log scale cannot. Add log: false.")
    scaled = np.log if log else np.asarray
    values = scaled(numbers).tolist()
    if "mean" in given:
        middle, deviation = values[0], measure.difference(given["std"].text, given["std"].place)
        if not 0 < deviation <= measure.high - measure.low:
            raise InputError(f"{given['std'].place} must be above zero and within {measure.span}.")
        if log:
            deviation = float(np.sqrt(np.log1p((deviation / numbers[0]) ** 2)))
            middle -= deviation**2 / 2
    elif values != sorted(values) or values[0] == values[-1]:
        raise InputError(f"{entry.place} must rise from {form[0]}, the low value, to {form[-1]}.")
    elif "low" in given:
        shape: Literal["triangular", "uniform"] = "triangular" if "mode" in given else "uniform"
        return Distribution(shape, values[0], values[-1], values[1], log=log)
    else:
        middle, deviation = sum(values) / 2, (values[1] - values[0]) / (2 * TO_P90)
    least, most = scaled([max(measure.low, 1e-30) if log else measure.low, measure.high])
    low, high = max(middle - CUT * deviation, least), min(middle + CUT * deviation, most)
    return Distribution("normal", float(low), float(high), middle, deviation, log)
