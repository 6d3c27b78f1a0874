"""Fields of one case at the last time, on their real cells."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR, TARGETS, VARIABLES, Target

LEAST_RADIUS = 1.0  # m; the axis is logarithmic


class Panel(NamedTuple):
    title: str
    values: np.ndarray  # (z, r)
    colours: str
    low: float
    high: float
    scale: str = "linear"


def prediction_maps(case: Case, predicted: xr.Dataset, title: str) -> Figure:
    rows = {}
    for name in (name for name in TARGETS if name in predicted):
        true, ours = case[name][-1], predicted[name].values[-1]
        scale, error = shared_scale(case, true, ours), ours - true
        worst = float(np.nanmax(np.abs(error))) or 1
        rows[name] = [
            Panel("Simulator", true, "viridis", *scale),
            Panel("Surrogate", ours, "viridis", *scale),
            Panel("Surrogate − simulator", error, "RdBu_r", -worst, worst),
        ]
    return _draw(case, rows, title)


def interval_maps(case: Case, bands: xr.Dataset, title: str) -> Figure:
    rows, level = {}, f"{bands.attrs['level']:.0%}"
    for name in (name for name in TARGETS if f"{name}_mean" in bands):
        mean, lower, upper = (bands[f"{name}_{k}"].values[-1] for k in ("mean", "lower", "upper"))
        scale, width = shared_scale(case, lower, upper), upper - lower
        rows[name] = [
            Panel("Mean", mean, "viridis", *scale),
            Panel(f"Lower {level} bound", lower, "viridis", *scale),
            Panel(f"Upper {level} bound", upper, "viridis", *scale),
            Panel("Width of the interval", width, "magma", 0, float(np.nanmax(width)) or 1),
        ]
    return _draw(
        case, rows, f"{title}, {bands.attrs['samples']:,} samples of {bands.attrs['method']}"
    )


def shared_scale(case: Case, *fields: np.ndarray) -> tuple[float, float]:
    values = np.array(fields)[:, case["active"]]
    return min(0, values.min()), values.max()


def last_time(case: Case) -> str:
    return f"after {case.grid.time[-1] / DAYS_PER_YEAR:.3g} years"


def draw_panel(axes: Axes, case: Case, name: str, panel: Panel) -> None:
    """`name` is the variable that it shows."""
    z_edges, r_edges = (np.array(edges) for edges in case.grid.edges)
    r_edges[0] = max(r_edges[0], min(LEAST_RADIUS, r_edges[1] / 2))
    shown = np.where(case["active"], panel.values, np.nan)
    mesh = axes.pcolormesh(
        r_edges,
        z_edges,
        shown,
        cmap=panel.colours,
        norm=panel.scale,
        vmin=panel.low,
        vmax=panel.high,
    )
    axes.figure.colorbar(mesh, label=VARIABLES[name].axis_label)
    axes.set(title=panel.title, xscale="log", ylim=(z_edges[case.rows], z_edges[0]))
    axes.set(xlabel="radius (m)", ylabel="depth (m)")


def _draw(case: Case, rows: dict[Target, list[Panel]], title: str) -> Figure:
    columns = len(next(iter(rows.values())))
    figure = Figure((4 * columns, 0.6 + 2.6 * len(rows)), layout="constrained")
    figure.suptitle(f"{title}, {last_time(case)}")
    grid = figure.subplots(len(rows), columns, sharex=True, sharey=True, squeeze=False)
    for line, (name, panels) in zip(grid, rows.items(), strict=True):
        for axes, panel in zip(line, panels, strict=True):
            draw_panel(axes, case, name, panel)
            axes.label_outer()
    return figure
