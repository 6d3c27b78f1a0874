"""The surrogate's calibrated error on a site's outcomes.

Sampling every realisation would cost 16 passes each. A few are sampled, and the widths of their
intervals, as shares of each outcome's size, stand for all.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np

from raygcs import progress
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS
from raygcs.site.forecaster import Forecaster, predicted
from raygcs.site.outcomes import Measurer, Meter, Outcomes
from raygcs.surrogate.sampling import least_samples
from raygcs.surrogate.spreads import Spreads, spreads_of
from raygcs.surrogate.surrogate import Surrogate
from raygcs.surrogate.variance import series_size
from raygcs.uncertainty import LEVEL
from raygcs.uncertainty.spread import normal_multiplier

SAMPLED = 8  # realisations
LEVELS = (0.2, 0.4, 0.6, 0.8, 0.9, LEVEL, 0.99)
OF_FIELDS = ("review_area", "seal_saturation")  # from the fields' bounds
AS_PEAK = ("well_buildup", "fracture_load")  # they have no calibration of their own


@dataclass(frozen=True)
class SurrogateError:
    shares: dict[str, np.ndarray] = field(default_factory=dict)  # (level, time): half widths
    deviations: np.ndarray | float = 0  # of the probes' readings
    seed: int = 0

    def added_to(self, outcomes: Outcomes, numbers: Iterable[int] | None = None) -> Outcomes:
        """Each realisation has one draw of each error, the same at all times and rates."""
        found, count = dict(outcomes), len(outcomes["stored_mass"])
        chosen = np.arange(count) if numbers is None else np.array(list(numbers))
        for name in self.shares.keys() & outcomes.keys():
            rng = np.random.default_rng([self.seed, crc32(_source(name).encode())])
            signed = rng.uniform(-1, 1, chosen.max() + 1)[chosen]
            shares = [np.interp(abs(signed), (0, *LEVELS), (0, *at)) for at in self.shares[name].T]
            error = (np.sign(signed) * shares).T * series_size(outcomes[name])
            found[name] = np.maximum(outcomes[name] + error, np.minimum(outcomes[name], 0))
            if name.endswith("_mass"):
                found[name] = np.minimum(
                    found[name], np.maximum(outcomes[name], outcomes["stored_mass"])
                )
        if "reach" in found:
            farther = found["plume_extent"].max(axis=1) - outcomes["plume_extent"].max(axis=1)
            found["reach"] = outcomes["reach"] + farther[:, None]
        return found

    def half_width(self, name: str, values: np.ndarray) -> np.ndarray:
        """Of the 95% interval around values (..., time)."""
        return np.asarray(self.shares[name][LEVELS.index(LEVEL)] * series_size(values))


def surrogate_error(
    forecaster: Forecaster, cases: list[Case], meter: Meter, seed: int
) -> SurrogateError:
    surrogate = forecaster.surrogate
    if not surrogate.calibration.cases:
        return SurrogateError()
    sampled = spreads_of(surrogate, cases, least_samples(surrogate), seed, forecaster.run)
    counted = progress.counted("Measuring the surrogate's error", sampled, len(cases))
    middles, widths = zip(*(_widths(surrogate, each, meter) for each in counted), strict=True)
    shares: Outcomes = {
        name: np.sum([each[name] for each in widths], axis=0)
        / sum(series_size(each[name]) for each in middles)
        for name in widths[0].keys() - {"readings"}
    }
    shares |= {name: shares["peak_buildup"] for name in AS_PEAK if name in middles[0]}
    if not meter.probes:
        return SurrogateError(shares, seed=seed)
    squares = [each["readings"][LEVELS.index(LEVEL)] ** 2 for each in widths]
    return SurrogateError(shares, np.mean(squares, axis=0) ** 0.5 / normal_multiplier(LEVEL), seed)


def _source(name: str) -> str:
    return "peak_buildup" if name in AS_PEAK else name


def _widths(surrogate: Surrogate, spreads: Spreads, meter: Meter) -> tuple[Outcomes, Outcomes]:
    """One case's outcomes, and their half widths at each level."""
    case, fields = predicted(surrogate, spreads.case, meter.days)
    middle = Measurer(case, meter).read(fields)
    measurer = Measurer(case, meter.brief(meter.probes))
    # A day between reports has the errors of the nearest on its own side of the shut-in.
    reports, shut = np.array(spreads.case.grid.time), meter.days > wells.shut_in_day(case)
    before = (np.searchsorted(reports, meter.days, "right") - 1).clip(min=0)
    at = np.where(shut, np.searchsorted(reports, meter.days), before)

    widths = []
    for level in LEVELS:
        halves = {
            k: (each.multiplier(level) * each.scale)[at] for k, each in spreads.by_name.items()
        }
        moves: Outcomes = {name: halves.pop(name) for name in TARGETS if name in halves}
        if "well_pressure" in fields:
            moves["well_pressure"] = wells.as_stored(case, halves["peak_buildup"][:, None])
        lower, upper = (
            measurer.read({**fields} | {k: fields[k] + sign * move for k, move in moves.items()})
            for sign in (-1, 1)
        )
        halves |= {k: (upper[k] - lower[k]) / 2 for k in (*OF_FIELDS, "readings") if k in upper}
        widths.append(halves)
    return middle, {name: np.array([each[name] for each in widths]) for name in widths[0]}
