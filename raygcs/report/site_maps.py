"""A site from above: how likely each place is to be reached, with its wells and boundary."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from raygcs.site.description import Site

TITLES = {
    "plume": "CO₂ at any time",
    "review": "Build-up above the review pressure",
    "seal": "CO₂ in the seal",
}
MARKERS = {"injector": "v", "legacy well": "X", "observation well": "o"}
MOST_NAMED, KM = 12, 1000


def probability_maps(site: Site, arrays: xr.Dataset) -> Figure:
    names = [name for name in TITLES if f"{name}_probability_ever" in arrays]
    figure = Figure((4.2 * len(names) + 1.5, 4.6), layout="constrained")
    origin = np.array([arrays.origin_x_m, arrays.origin_y_m]) / KM
    for axes, name in zip(figure.subplots(1, len(names), squeeze=False)[0], names, strict=True):
        chance = arrays[f"{name}_probability_ever"].values
        if "r" in arrays.dims:
            edges, turns = arrays["r_edges"].values / KM, np.linspace(0, 2 * np.pi, 121)[:, None]
            x, y, shown = edges * np.cos(turns), edges * np.sin(turns), np.tile(chance, (120, 1))
            half = 1.6 * edges[1:][chance > 0].max(initial=0.5)
            window = origin[:, None] + [-half, half]
        else:
            x, y, shown = arrays["x_edges"].values / KM, arrays["y_edges"].values / KM, chance
            window = origin[:, None] + [x[[0, -1]], y[[0, -1]]]
        mesh = axes.pcolormesh(
            x + origin[0],
            y + origin[1],
            np.ma.masked_equal(shown, 0),
            cmap="YlOrRd",
            vmin=0,
            vmax=1,
        )
        _draw_site(axes, site)
        axes.set(title=TITLES[name], xlabel="x (km)", ylabel="y (km)", aspect="equal")
        axes.set(xlim=window[0], ylim=window[1])
        axes.ticklabel_format(useOffset=False)
    figure.colorbar(
        mesh, ax=figure.axes, label="probability", format=PercentFormatter(1), shrink=0.8
    )
    entries = figure.axes[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=4, fontsize="small", frameon=False)
    return figure


def _draw_site(axes: Axes, site: Site) -> None:
    if site.boundary is not None:
        axes.fill(*site.boundary.T / KM, fill=False, linestyle="--", label="boundary")
    groups = (site.wells, site.legacy_wells, site.observation_wells)
    for (label, marker), wells in zip(MARKERS.items(), groups, strict=True):
        if wells:
            x, y = np.array([(well.x, well.y) for well in wells]).T / KM
            axes.plot(x, y, marker, color="white", markeredgecolor="black", label=label)
    if len(site.legacy_wells) <= MOST_NAMED and axes is axes.figure.axes[0]:
        for well in site.legacy_wells:
            name, at = well.name[:20], (well.x / KM, well.y / KM)
            text = axes.annotate(name, at, (4, 4), textcoords="offset points", parse_math=False)
            text.set(fontsize=8, in_layout=False)
