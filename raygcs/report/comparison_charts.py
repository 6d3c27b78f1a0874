"""A comparison's errors over all test cases, one field at a time."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from raygcs.comparison.ranking import Verdict
from raygcs.metrics.heterogeneity import rmse_by_spread
from raygcs.nn.models import MODELS
from raygcs.schema.variables import VARIABLES

ERROR_LABEL = "relative L2 (dimensionless)"


def colour(model: str) -> str:
    return f"C{MODELS.index(model)}"


def seeds_and_curves(verdict: Verdict) -> Figure:
    figure = Figure((11, 3.8), layout="constrained")
    seeds, curves = figure.subplots(1, 2)
    for row, standing in enumerate(verdict.models):
        errors, tint = standing.errors("test"), colour(standing.model)
        seeds.plot(errors, [row] * len(errors), "o", color=tint, alpha=0.7)
        seeds.plot(errors.mean(), row, "|", color="black", markersize=18)
        for i, run in enumerate(standing.runs):
            points = [
                (r.metrics["seconds"] / 60, r.metrics["validation_error"]) for r in run.reports
            ]
            label, marker = None if i else standing.title, "o" if len(points) < 4 else None
            curves.plot(*zip(*points, strict=True), color=tint, lw=0.8, label=label, marker=marker)
    seeds.set_yticks(range(len(verdict.models)), [standing.title for standing in verdict.models])
    seeds.set(title="Each seed, and their mean", xlabel=f"test {ERROR_LABEL}", ylabel="model")
    seeds.set_ylim(len(verdict.models) - 0.5, -0.5)
    curves.set(title="Learning", xlabel="training time (min)", ylabel=f"validation {ERROR_LABEL}")
    worst = max(standing.errors("validation").max() for standing in verdict.models)
    curves.set_ylim(0, 2.5 * worst)
    curves.legend(fontsize="small", loc="upper right")
    return figure


def loss_sweep(verdict: Verdict) -> Figure:
    figure = Figure((11, 3.8), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    weights = sorted({standing.loss[0] for standing in verdict.losses})
    for axes, title, share in zip(panels, ("λz = 0", "λz = λr"), (0, 1), strict=True):
        for model in dict.fromkeys(standing.model for standing in verdict.losses):
            line = [
                s for s in verdict.losses if s.model == model and s.loss[1] == share * s.loss[0]
            ]
            if line:
                places = [weights.index(standing.loss[0]) for standing in line]
                errors = [standing.errors("test").mean() for standing in line]
                axes.plot(places, errors, "o-", color=colour(model), label=line[0].title)
        axes.set_xticks(range(len(weights)), [f"{weight:g}" for weight in weights])
        axes.set_title(f"{'Full' if share else 'Radial'} gradient: {title}")
        axes.set(xlabel="λr (dimensionless)", ylabel=f"test {ERROR_LABEL}")
        if axes.lines:
            axes.legend(fontsize="small")
    return figure


def heterogeneity(verdict: Verdict, spreads: Mapping[str, Sequence[float]]) -> Figure:
    """`spreads` has, for each permeability, each test case's."""
    figure = Figure((11, 3.8), layout="constrained")
    for axes, (name, of_cases) in zip(figure.subplots(1, 2), spreads.items(), strict=True):
        for standing in verdict.models:
            rmse = np.mean([run.test_rmse for run in standing.runs], axis=0)
            style = {"color": colour(standing.model), "label": standing.title}
            axes.plot(*rmse_by_spread(of_cases, rmse), "o-", **style)
        axes.set_xlabel(f"standard deviation of log₁₀ {VARIABLES[name].label} (decades)")
        axes.set_ylabel(f"mean test RMSE ({VARIABLES[verdict.target].unit_label})")
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.legend(fontsize="small")
    return figure
