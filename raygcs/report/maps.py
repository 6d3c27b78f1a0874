"""Fields of one case as injection ends. A box is shown by its section through the first well."""

from typing import NamedTuple

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from raygcs.physics.plume import section_index
from raygcs.report.intervals import described
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR, TARGETS, VARIABLES, Target

LEAST_RADIUS = 1.0  # m; the axis is logarithmic


class Panel(NamedTuple):
    title: str
    values: np.ndarray  # (*space)
    colours: str
    low: float
    high: float
    scale: str = "linear"


def prediction_maps(case: Case, predicted: xr.Dataset, title: str) -> Figure:
    rows, at = {}, pictured_time(case)
    for name in (name for name in TARGETS if name in predicted):
        true, ours = case[name][at], predicted[name].values[at]
        scale, error = shared_scale(case, true, ours), ours - true
        worst = float(np.nanmax(np.abs(error))) or 1
        rows[name] = [
            Panel("Simulator", true, "viridis", *scale),
            Panel("Surrogate", ours, "viridis", *scale),
            Panel("Surrogate − simulator", error, "RdBu_r", -worst, worst),
        ]
    return _draw(case, rows, title)


def interval_maps(case: Case, bands: xr.Dataset, title: str) -> Figure:
    rows, at = {}, pictured_time(case)
    for name in (name for name in TARGETS if f"{name}_mean" in bands):
        mean, lower, upper, *spreads = (
            bands[f"{name}_{key}"].values[at]
            for key in ("mean", "lower", "upper", "std_epistemic", "std_aleatoric")
        )
        scale = shared_scale(case, lower, upper)
        rows[name] = [
            Panel("Mean", mean, "viridis", *scale),
            Panel("Lower bound", lower, "viridis", *scale),
            Panel("Upper bound", upper, "viridis", *scale),
            *(
                Panel(f"{kind} deviation", values, "magma", 0, float(np.nanmax(values)) or 1)
                for kind, values in zip(("Epistemic", "Aleatoric"), spreads, strict=True)
            ),
        ]
    return _draw(case, rows, f"{title}: {described(bands)}")


def shared_scale(case: Case, *fields: np.ndarray) -> tuple[float, float]:
    values = np.array(fields)[:, case["active"]]
    return min(0, values.min()), values.max()


def pictured_time(case: Case) -> int:
    """The last report before the wells are shut. Later there may be no pressure left to see."""
    return max(0, int(np.searchsorted(case.grid.time, wells.shut_in_day(case), "right")) - 1)


def when_and_where(case: Case) -> str:
    when = f"after {case.grid.time[pictured_time(case)] / DAYS_PER_YEAR:.3g} years"
    if case.grid.geometry != "box":
        return when
    return f"{when}, in the section at y = {case.grid.centres[1][section_index(case)[1]]:,.0f} m"


def draw_panel(axes: Axes, case: Case, name: str, panel: Panel) -> None:
    """`name` is the variable that it shows."""
    z_edges, *_, across = (np.array(edges) for edges in case.grid.edges)
    if case.grid.geometry == "radial":
        across[0] = max(across[0], min(LEAST_RADIUS, across[1] / 2))
        axes.set(xscale="log", xlabel="radius (m)", ylabel="depth (m)")
    else:
        axes.set(xlabel="x (m)", ylabel="depth below the top (m)")
    shown = np.where(case["active"], panel.values, np.nan)[section_index(case)]
    mesh = axes.pcolormesh(
        across,
        z_edges,
        shown,
        cmap=panel.colours,
        norm=panel.scale,
        vmin=panel.low,
        vmax=panel.high,
    )
    axes.figure.colorbar(mesh, label=VARIABLES[name].axis_label)
    axes.set(title=panel.title, ylim=(z_edges[case.rows], z_edges[0]))


def _draw(case: Case, rows: dict[Target, list[Panel]], title: str) -> Figure:
    columns = len(next(iter(rows.values())))
    figure = Figure((4 * columns, 0.6 + 2.6 * len(rows)), layout="constrained")
    figure.suptitle(f"{title}, {when_and_where(case)}")
    grid = figure.subplots(len(rows), columns, sharex=True, sharey=True, squeeze=False)
    for line, (name, panels) in zip(grid, rows.items(), strict=True):
        for axes, panel in zip(line, panels, strict=True):
            draw_panel(axes, case, name, panel)
            axes.label_outer()
    return figure
