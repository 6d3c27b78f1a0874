"""How a search went."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, ScalarFormatter


def importance_chart(importance: Mapping[str, float]) -> Figure:
    figure = Figure((7, 1.2 + 0.35 * len(importance)), layout="constrained")
    axes = figure.subplots()
    names = sorted(importance, key=importance.__getitem__)
    axes.bar_label(axes.barh(names, [importance[name] for name in names]), fmt="%.2f", padding=3)
    axes.margins(x=0.1)
    axes.set(title="Parameter importance", xlabel="share in the validation error at the first rung")
    return figure


def trial_curves(curves: Sequence[Mapping[int, float]], winner: Mapping[int, float]) -> Figure:
    """Each curve is a trial's validation error by step."""
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    for curve in curves:
        axes.plot(list(curve), list(curve.values()), "o-", color="0.6", markersize=3, linewidth=0.7)
    axes.plot(list(winner), list(winner.values()), "o-", color="tab:red", label="winner")
    axes.set(title=f"{len(curves)} trials", xscale="log", yscale="log", xlabel="training steps")
    axes.set_ylabel("validation error (mean relative L2)")
    axes.set_xticks(list(winner), map(str, winner))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.yaxis.set_major_formatter(ScalarFormatter())
    axes.yaxis.set_minor_formatter(ScalarFormatter())
    axes.legend()
    return figure
