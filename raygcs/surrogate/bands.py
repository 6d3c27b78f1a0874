"""Intervals as a user asks for them and gets them."""

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from raygcs.data.labelled import coordinates, label
from raygcs.errors import InputError
from raygcs.schema.grid import Grid
from raygcs.surrogate.sampling import least_samples
from raygcs.surrogate.spreads import Spreads
from raygcs.uncertainty.conformal import cases_needed

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate


def require_randomness(surrogate: Surrogate) -> None:
    if not surrogate.config.is_random:
        raise InputError(
            "The surrogate has no source of randomness to sample. Train it with --set dropout=0.1, "
            "--set ensemble=5 or --set bayes=true."
        )


def method(surrogate: Surrogate) -> str:
    config = surrogate.config
    parts = {
        f"an ensemble of {config.ensemble}": config.ensemble > 1,
        "Bayes by Backprop": config.bayes,
        "MC dropout": config.dropout,
        "a predicted variance": surrogate.calibration.variance,
    }
    return " and ".join(name for name, used in parts.items() if used)


def caveats_of(surrogate: Surrogate, grid: Grid, samples: int, level: float) -> list[str]:
    """Why intervals are not calibrated, even for a case like the training cases."""
    if not (cases := surrogate.calibration.cases):
        return ["the surrogate has no calibration; give it one with `raygcs calibrate`"]
    found = ["it is calibrated for boxes alone"] * (grid.geometry != surrogate.grid.geometry)
    if cases < (needed := cases_needed(level)):
        found.append(
            f"a level of {level:g} needs {needed:,} calibration cases, and the surrogate had "
            f"{cases:,}; lower the level, or calibrate on more"
        )
    if samples < (least := least_samples(surrogate)):
        found.append(f"the calibration holds for {least} samples or more")
    return found


def bands(surrogate: Surrogate, spreads: Spreads, level: float) -> xr.Dataset:
    case, variables = spreads.case, dict[str, xr.Variable]()
    for name, spread in spreads.by_name.items():
        lower, upper = spread.interval(level)
        statistics = {
            "mean": spread.mean,
            "lower": lower,
            "upper": upper,
            "std_epistemic": spread.epistemic,
            "std_aleatoric": spread.bounded_aleatoric,
        }
        variables |= {
            f"{name}_{key}": label(case, name, values.astype(np.float32))
            for key, values in statistics.items()
        }
    caveats = [*surrogate.outside(case), *caveats_of(surrogate, case.grid, spreads.samples, level)]
    variables["calibrated"] = xr.Variable((), not caveats)
    variables["caveats"] = xr.Variable((), np.array(". ".join(caveats), object))
    attributes = {
        "method": method(surrogate),
        "samples": spreads.samples,
        "level": level,
        "intervals": "uncalibrated" if caveats else "calibrated",
    }
    return coordinates(case.grid).assign(variables).assign_attrs(attributes)
