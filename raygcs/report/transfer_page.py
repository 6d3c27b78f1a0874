"""The report of a study of transfer from sections to boxes."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from raygcs.comparison.transfer_plan import ALONE, Plan, Terms
from raygcs.comparison.transfer_results import BOXES, Findings
from raygcs.nn.models import network_class
from raygcs.report.page import write_page
from raygcs.schema.variables import TARGETS, VARIABLES


def write_report(
    folder: Path, terms: Terms, plan: Plan, findings: Sequence[Findings], description: str
) -> list[Path]:
    parts = [
        (network_class(each.model).TITLE, each, each.strategies_table(), each.scores_table())
        for each in findings
    ]
    return write_page(
        folder,
        "transfer_study.html",
        (table for part in parts for table in part[2:]),
        terms=terms,
        plan=plan,
        parts=parts,
        curves={each.model: learning_curves(each) for each in findings},
        description=description,
    )


def learning_curves(findings: Findings) -> Figure:
    figure = Figure((11, 3.8), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(TARGETS)), TARGETS, strict=True):
        for tint, strategy in (("C0", ALONE), ("C1", findings.best)):
            found = {
                n: findings.values(strategy, n, BOXES, f"{name}_rmse") for n in findings.counts
            }
            means = {count: seeds.mean() for count, seeds in found.items() if seeds.size}
            axes.plot(list(means), list(means.values()), color=tint, label=strategy)
            for count, seeds in found.items():
                axes.plot([count] * len(seeds), seeds, "o", color=tint, alpha=0.5)
        variable = VARIABLES[name]
        axes.set(xscale="log", xlabel="3D runs trained on", title=variable.title)
        axes.set_ylabel(f"test RMSE on boxes ({variable.unit_label})")
        axes.set_xticks(findings.counts, list(map(str, findings.counts)))
        axes.minorticks_off()
        axes.set_ylim(0, 1.1 * axes.get_ylim()[1])
        axes.legend()
    return figure
