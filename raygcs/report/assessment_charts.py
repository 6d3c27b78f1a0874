"""The charts of a site's assessment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from raygcs.report.assessment_words import ANSWER_LABELS, RISK_LABELS
from raygcs.schema.variables import DAYS_PER_YEAR

Answers = Mapping[str, Any]
OVER_TIME = (
    ("plume_extent", "review_area", "peak_buildup", "well_buildup"),
    ("mobile_mass", "residual_mass", "dissolved_mass", "structural_mass"),
)
BARS, GAUGES = 7, 8  # the most in one chart


def forecasts(arrays: xr.Dataset, shut_in: float) -> Figure:
    names = [name for row in OVER_TIME for name in row if name in arrays]
    figure, panels = _panels(len(names), 4)
    years = arrays["time"].values / DAYS_PER_YEAR
    for axes, name in zip(panels, names, strict=True):
        low, middle, high = arrays[name].values
        if (before := arrays.get(f"{name}_before_match")) is not None:
            axes.fill_between(years, *before.values[::2], color="0.87", label="before the match")
        axes.fill_between(years, low, high, alpha=0.35, linewidth=0, color="C0", label="P10 to P90")
        axes.plot(years, middle, "C0", label="P50")
        plain = arrays[f"{name}_without_error"].values[::2].T
        axes.plot(years, plain, "k:", linewidth=1, label=["without the surrogate's error", None])
        axes.axvline(shut_in, color="0.5", linewidth=0.7, label="injection ends")
        axes.set_title(arrays[name].long_name, fontsize="medium")
        axes.set(xlabel="years", ylabel=arrays[name].units.replace("km2", "km²"), xlim=0, ylim=0)
        if name.endswith("_mass"):  # on one scale
            axes.set_ylim(0, 1.05 * float(arrays["stored_mass"].max()))
    _legend_below(figure)
    return figure


def front(answers: Answers) -> Figure:
    points, safe = answers["safe_rate"]["front"], answers["safe_rate"]["rate_mt_per_year"]
    column = {key: np.array([point[key] for point in points]) for key in points[0]}
    figure, (by_rate, by_mass) = _panels(2, 2, (5.5, 3.6))
    for risk, label in RISK_LABELS.items():
        if risk in column:
            (line,) = by_rate.plot(column["rate_mt_per_year"], column[risk], label=label)
            tolerance = answers["risks"][risk]["tolerance"]
            by_rate.axhline(tolerance, color=line.get_color(), linestyle=":", linewidth=1)
    by_rate.axvline(answers["rate_mt_per_year"], color="0.5", linewidth=0.8, label="planned rate")
    efficient = column["efficient"]
    by_mass.plot(column["stored_mt"], column["any"], ".", color="0.6")
    by_mass.plot(column["stored_mt"][efficient], column["any"][efficient], "k.-")
    if safe:
        by_rate.axvline(safe, color="k", linestyle="--", linewidth=1, label="safe rate")
        by_mass.axvline(answers["safe_rate"]["stored_mt"], color="k", linestyle="--", linewidth=1)
    by_rate.set(title="Each risk, with its tolerance dotted", xlabel="rate (Mt/yr)")
    by_mass.set(title="Pareto front", xlabel="P50 of stored CO₂ (Mt)", ylabel="chance of any")
    for axes in (by_rate, by_mass):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    _legend_below(figure)
    return figure


def indices(sensitivity: Answers) -> Figure:
    figure, panels = _panels(len(sensitivity), 2, (5.5, 3))
    for axes, (answer, found) in zip(panels, sensitivity.items(), strict=True):
        names = list(found["total"])[:BARS]
        for shift, kind, label in ((-0.2, "first", "alone"), (0.2, "total", "with interactions")):
            _bars(axes, np.arange(len(names)) + shift, [found[kind][k] for k in names], label=label)
        _bars(axes, np.array([len(names)]), [found["unexplained"]], color="0.6")
        axes.set_yticks(range(len(names) + 1), [*names, "rock pattern, and the rest"])
        axes.set(xlim=(0, 1), ylim=(len(names) + 0.6, -0.6), xlabel="share of variance")
        axes.set_title(ANSWER_LABELS[answer], fontsize="medium", loc="right")
    _legend_below(figure)
    return figure


def matches(arrays: xr.Dataset) -> Figure:
    gauges = list(dict.fromkeys(arrays["gauge"].values))[:GAUGES]
    figure, panels = _panels(len(gauges), 3, (3.8, 2.8))
    for axes, gauge in zip(panels, gauges, strict=True):
        own = arrays.isel(observation=arrays["gauge"].values == gauge)
        years = own["observed_time"].values / DAYS_PER_YEAR
        for stage, colour in (("before", "0.85"), ("after", "C0")):
            low, _, high = own[f"reading_{stage}"].values
            axes.vlines(years, low, high, colour, linewidth=6, label=f"P10 to P90 {stage}")
        axes.plot(years, own["observed"], "k.", label="observed")
        axes.set_title(gauge[-44:], fontsize="medium", parse_math=False)
        axes.set(xlabel="years", ylabel=own["observed_unit"].values[0])
    _legend_below(figure)
    return figure


def against_flow(verification: Answers) -> Figure:
    answers, riskiest = verification["answers"], np.array(verification["riskiest"])
    figure, panels = _panels(len(answers), 4, (3, 2.8))
    for axes, (name, found) in zip(panels, answers.items(), strict=True):
        flow, ours = np.array(found["flow"]), np.array(found["surrogate"])
        axes.plot(flow[~riskiest], ours[~riskiest], "C0.", label="ordinary")
        axes.plot(flow[riskiest], ours[riskiest], "C3x", label="riskiest")
        axes.axline((flow[0], flow[0]), slope=1, color="k", linewidth=0.7)
        axes.set(xlabel="Flow", ylabel="surrogate")
        axes.set_title(ANSWER_LABELS[name], fontsize="small")
    _legend_below(figure)
    return figure


def _bars(axes: Axes, places: np.ndarray, found: list[Mapping[str, float]], **style: Any) -> None:
    index, low, high = np.array([[each[k] for k in ("index", "low", "high")] for each in found]).T
    axes.barh(places, index, 0.4, xerr=(index - low, high - index), error_kw={"lw": 0.8}, **style)


def _panels(
    count: int, columns: int, size: tuple[float, float] = (3, 2.7)
) -> tuple[Figure, list[Axes]]:
    rows, columns = -(-count // columns), min(count, columns)
    figure = Figure((max(7, size[0] * columns), size[1] * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _legend_below(figure: Figure) -> None:
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=6, fontsize="small", frameon=False)
