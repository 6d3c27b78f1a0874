"""The report of a comparison of methods for uncertainty."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from raygcs.comparison.uq_methods import TEST, TIMED_SAMPLES, WITH_VARIANCE, Study, Terms
from raygcs.report.intervals import draw_reliability, subject_label
from raygcs.report.page import write_page
from raygcs.schema.variables import TARGETS, VARIABLES


def write_report(folder: Path, terms: Terms, studies: Sequence[Study]) -> list[Path]:
    parts = [(study, study.tables(), _reliability(study)) for study in studies]
    return write_page(
        folder,
        "uq_comparison.html",
        (table for _, tables, _ in parts for table in tables.values()),
        terms=terms,
        parts=parts,
        fields={name: VARIABLES[name] for name in TARGETS},
        timed_samples=TIMED_SAMPLES,
    )


def _reliability(study: Study) -> Figure:
    figure = Figure((11.5, 4.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(TARGETS)), TARGETS, strict=True):
        subject = f"{name}_plume"
        curves = {
            title: each.curves[subject]
            for title, each in study.on(TEST)
            if each.variant != WITH_VARIANCE and subject in each.curves
        }
        draw_reliability(axes, curves)
        axes.set_title(subject_label(subject))
    figure.legend(*axes.get_legend_handles_labels(), fontsize="small", loc="outside right upper")
    return figure
