"""Intervals as a user asks for them and gets them."""

from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from raygcs.data.labelled import coordinates, label
from raygcs.errors import InputError
from raygcs.surrogate.ranges import outside
from raygcs.surrogate.spreads import Spreads

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate


def require_randomness(surrogate: "Surrogate") -> None:
    if not surrogate.config.is_random:
        raise InputError(
            "The surrogate has no source of randomness to sample. Train it with --set dropout=0.1, "
            "--set ensemble=5 or --set bayes=true."
        )


def method(surrogate: "Surrogate") -> str:
    config = surrogate.config
    parts = {
        f"an ensemble of {config.ensemble}": config.ensemble > 1,
        "Bayes by Backprop": config.bayes,
        "MC dropout": config.dropout,
        "a predicted variance": surrogate.calibration.variance,
    }
    return " and ".join(name for name, used in parts.items() if used)


def bands(surrogate: "Surrogate", spreads: Spreads, samples: int, level: float) -> xr.Dataset:
    """`samples` is how many were asked for."""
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
    caveats = [
        *outside(surrogate.card.ranges, case),
        *surrogate.calibration.caveats(level, samples),
    ]
    variables["calibrated"] = xr.Variable((), not caveats)
    variables["caveats"] = xr.Variable((), np.array(". ".join(caveats), object))
    attributes = {
        "method": method(surrogate),
        "samples": spreads.samples,
        "level": level,
        "intervals": "uncalibrated" if caveats else "calibrated",
    }
    return coordinates(case.grid).assign(variables).assign_attrs(attributes)
