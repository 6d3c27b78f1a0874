"""The bundled surrogate and its grid, each against Flow on a grid twice as fine."""

from pathlib import Path

import numpy as np

import raygcs
from benchmarks.measure import print_row, raygcs_command
from raygcs.data.derived import derived_values
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.surrogate import Fields

DRAWS = ("radial", "--prior", "site", "--cases", 30, "--design", "random", "--seed", 2)
GRIDS = {"coarse": ("--grid", "24x48"), "fine": ("--grid", "24x48", "--fine-grid", "48x96")}
PEAKS = ("plume_extent", "peak_buildup", "dissolved_mass")


def run(scratch: Path) -> None:
    for name, options in GRIDS.items():
        raygcs_command("simulate", *DRAWS, *options, "--out", scratch / name)
    report(scratch / "coarse", scratch / "fine")


def report(coarse: Path, fine: Path) -> None:
    finer = {case.realisation: case for case in raygcs.open_dataset(fine)}
    cases = [case for case in raygcs.open_dataset(coarse) if case.realisation in finer]
    predicted = list(raygcs.load("radial").predict_many(cases))
    rows = {
        "the surrogate against 24×48": [errors(c, ours, c) for c, ours in predicted],
        "24×48 against 48×96": [errors(c, dict(c.values), finer[c.realisation]) for c in cases],
        "the surrogate against 48×96": [errors(c, f, finer[c.realisation]) for c, f in predicted],
    }
    print_row(f"{len(cases)} cases", *TARGETS, *PEAKS, header=True)
    for name, found in rows.items():
        fields, peaks = np.split(np.array(found), [len(TARGETS)], axis=1)
        biases = (f"{each.mean():+.1%} ± {each.std():.1%}" for each in peaks.T)
        print_row(name, *(f"{each:.3f}" for each in fields.mean(axis=0)), *biases)


def errors(case: Case, fields: Fields, true: Case) -> list[float]:
    """The fields' relative L2, then the relative excess of each peak over time."""
    both = case["active"] & true["active"]
    norms = [
        np.linalg.norm((fields[name] - true[name]) * both) / np.linalg.norm(true[name] * both)
        for name in TARGETS
    ]
    ours, theirs = derived_values(case, fields), derived_values(true, true.values)
    return [*norms, *(ours[name].max() / theirs[name].max() - 1 for name in PEAKS)]
