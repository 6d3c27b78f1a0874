"""Intervals over time, and how often they hold the truth."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from raygcs.metrics.intervals import CURVE_LEVELS
from raygcs.schema.variables import DAYS_PER_YEAR, DERIVED, VARIABLES

CHARTED = ("plume_extent", "peak_buildup", "trapped_mass", "mobile_mass")


def described(bands: xr.Dataset) -> str:
    return "{intervals} {level:.4g}% intervals from {samples:,} samples".format_map(
        bands.attrs | {"level": 100 * bands.attrs["level"]}
    )


def derived_bands(bands: xr.Dataset, truth: Mapping[str, np.ndarray], title: str) -> Figure:
    names, years = [k for k in CHARTED if f"{k}_mean" in bands], bands["time"] / DAYS_PER_YEAR
    figure = Figure((max(7, 4 * len(names)), 3.4), layout="constrained")
    figure.suptitle(f"{title}: {described(bands)}")
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        bounds = bands[f"{name}_lower"], bands[f"{name}_upper"]
        axes.fill_between(years, *bounds, alpha=0.3, linewidth=0, label="interval")
        axes.plot(years, bands[f"{name}_mean"], label="mean")
        if name in truth:
            axes.plot(years, truth[name], "k.", label="simulator")
        axes.set(xlabel="time (years)", ylabel=DERIVED[name].axis_label)
    figure.axes[0].legend(fontsize="small")
    return figure


def reliability(curves: Mapping[str, Sequence[float]]) -> Figure:
    """Of a surrogate's fields and main derived quantities."""
    figure = Figure((8.5, 4.6), layout="constrained")
    shown = {k: curve for k, curve in curves.items() if k in CHARTED or k not in DERIVED}
    draw_reliability(figure.subplots(), {subject_label(k): curve for k, curve in shown.items()})
    figure.legend(fontsize="small", loc="outside right upper")
    return figure


def draw_reliability(axes: Axes, curves: Mapping[str, Sequence[float]]) -> None:
    axes.axline((0, 0), slope=1, color="black", linewidth=0.7)
    for i, (label, curve) in enumerate(curves.items()):
        axes.plot(CURVE_LEVELS, curve, ".-" if i < 10 else ".:", label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1.02), aspect="equal")
    axes.set(xlabel="the intervals' level", ylabel="share of true values that they hold")


def subject_label(subject: str) -> str:
    if subject in DERIVED:
        return DERIVED[subject].label
    field = subject.removesuffix("_plume")
    return f"{VARIABLES[field].label}, {'all cells' if field == subject else 'in the plume'}"
