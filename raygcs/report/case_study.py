"""Several models on one case: its inputs, their fields and errors, parity and spectra."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from raygcs.evaluation.score import case_sums, named_scores
from raygcs.metrics.spectrum import power_spectrum
from raygcs.physics.plume import section_index
from raygcs.report.maps import Panel, draw_panel, pictured_time, shared_scale, when_and_where
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES, Target, inputs_among

MAX_PARITY_POINTS = 20_000


class Prediction(NamedTuple):
    title: str
    colour: str
    values: np.ndarray  # (time, *space)


def controls(case: Case) -> str:
    names = (name for name in inputs_among(case.values) if not np.ndim(case[name]))
    parts = (f"{VARIABLES[n].title} {float(case[n]):.3g} {VARIABLES[n].unit_label}" for n in names)
    return " · ".join(part.removesuffix(" fraction") for part in parts)


def input_maps(case: Case) -> Figure:
    figure = Figure((12, 2.9), layout="constrained")
    for axes, name in zip(figure.subplots(1, 3), ("perm_h", "perm_v", "porosity"), strict=True):
        inside = case[name][case["active"] & (case[name] > 0)]
        low, high = (inside.min(), inside.max()) if inside.size else (1, 1)
        title, scale = VARIABLES[name].title, "linear" if name == "porosity" else "log"
        draw_panel(axes, case, name, Panel(title, case[name], "cividis", low, high, scale))
    return figure


def fields_and_parity(case: Case, target: Target, predictions: Sequence[Prediction]) -> Figure:
    """The simulator, then a row for each model. Scales are shared down each column."""
    figure = Figure((12, 0.4 + 2.5 * (len(predictions) + 1)), layout="constrained")
    figure.suptitle(f"Maps {when_and_where(case)}; parity over all times")
    (truth, *unused), *rows = figure.subplots(len(predictions) + 1, 3)
    true, variable, at = case[target], VARIABLES[target], pictured_time(case)
    scale = shared_scale(case, true[at], *(each.values[at] for each in predictions))
    worst = max(np.abs(p.values[at] - true[at])[case["active"]].max() for p in predictions) or 1
    draw_panel(truth, case, target, Panel("Simulator", true[at], "viridis", *scale))
    for axes in unused:
        axes.remove()
    for (field, error, parity), (title, colour, values) in zip(rows, predictions, strict=True):
        draw_panel(field, case, target, Panel(title, values[at], "viridis", *scale))
        wrong = Panel(f"{title} − simulator", values[at] - true[at], "RdBu_r", -worst, worst)
        draw_panel(error, case, target, wrong)

        pairs = np.stack([true, values])[..., case["active"]].reshape(2, -1)
        shown = np.random.default_rng(0).permutation(pairs.shape[1])[:MAX_PARITY_POINTS]
        parity.plot(*pairs[:, shown], ".", color=colour, markersize=2, alpha=0.4)
        parity.axline((0, 0), slope=1, color="black", linewidth=0.7)
        parity.update_datalim([(pairs.min(),) * 2, (pairs.max(),) * 2])
        scores = named_scores([target], case_sums(case, {target: values}))
        parity.set_title(f"R² {scores[f'{target}_r2']:.3f}, RMSE {scores[f'{target}_rmse']:.3g}")
        parity.set_xlabel(f"simulator ({variable.unit_label})")
        parity.set_ylabel(f"{title} ({variable.unit_label})")
    return figure


def spectra(case: Case, target: Target, predictions: Sequence[Prediction]) -> Figure:
    figure = Figure((11, 3.8), layout="constrained")
    figure.suptitle(f"Power spectra {when_and_where(case)}")
    lines, at = [Prediction("Simulator", "black", case[target]), *predictions], pictured_time(case)
    for axes, axis in zip(figure.subplots(1, 2), (-1, 0), strict=True):
        for title, colour, values in lines:
            field = np.where(case["active"], values[at], 0)[section_index(case)][: case.rows]
            frequencies, density = power_spectrum(field, axis)
            style = {"color": colour, "label": title, "linewidth": 2 if colour == "black" else 1}
            axes.plot(frequencies, np.where(density > 0, density, np.nan), ".-", **style)
        axes.set_xlabel(f"frequency along {case.grid.axes[axis]} (cycles per cell)")
        axes.set_ylabel(f"density ({VARIABLES[target].unit_label}² per cycle per cell)")
        if density.any():  # one row has no vertical frequency
            axes.set_yscale("log")
        axes.legend(fontsize="small")
    return figure
