"""How often the default intervals hold the truth, and how their epistemic part follows the data."""

from itertools import chain
from pathlib import Path

import raygcs  # isort: skip
import numpy as np

from benchmarks.measure import print_row
from benchmarks.plumenet import DATASETS, simulated
from raygcs.data.dataset import Dataset
from raygcs.data.writer import write_dataset
from raygcs.evaluation.coverage import Coverage
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.sampling import run_here
from raygcs.surrogate.spreads import assembled, pieces_of
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.calibration import calibrate, calibration_cases
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

FURTHER = {"radial": (260, 8), "section": (320, 2), "box": (320, 2)}  # cases, and their seed
STEPS = {"radial": 4000, "section": 2000, "box": 1000}  # about two minutes of a core
TESTED, SAMPLES, LEVEL = 200, 100, 0.95
SUBJECTS = (
    *(name + region for name in TARGETS for region in ("_plume", "")),
    *("plume_extent", "peak_buildup", "trapped_mass"),
)


def run(scratch: Path) -> None:
    for kind, (grid, _, _) in DATASETS.items():
        further = simulated(scratch, kind, grid, *FURTHER[kind])
        data = joined(simulated(scratch, kind, *DATASETS[kind]), further, scratch / kind)
        coverage(trained(data), data)
        if kind == "radial":
            learning(data)


def joined(first: Dataset, further: Dataset, folder: Path) -> Dataset:
    """The test cases are all new. The other new ones calibrate, and so do the old test cases."""
    splits = ["calibration" if split == "test" else split for split in first.splits]
    splits += ["calibration"] * (len(further) - TESTED) + ["test"] * TESTED
    write_dataset(folder, chain(first, further), splits, {})
    return raygcs.open_dataset(folder)


def trained(data: Dataset) -> Surrogate:
    """As `raygcs train --model plumenet --set steps=…` does it, but in this process."""
    config = Config(model="plumenet", steps=STEPS[data.grid.geometry])
    surrogate = fit(Task.prepare(config, data))
    surrogate.calibration = calibrate(surrogate, *calibration_cases(surrogate, data))
    return surrogate


def coverage(surrogate: Surrogate, data: Dataset) -> None:
    calibration, plain, ours = surrogate.calibration, Coverage(LEVEL), Coverage(LEVEL)
    for case, piece in pieces_of(
        surrogate, data.split("test"), SAMPLES, 1, run_here, calibration.variance
    ):
        plain.add(assembled(surrogate, case, piece, Calibration()))
        ours.add(assembled(surrogate, case, piece, calibration))
    print(f"\n{data.grid.geometry}: {data.split_sizes}\n")
    print_row(
        "of", "coverage", "worst tenth", "width", "plain coverage", "CRPS over plain", header=True
    )
    for subject in SUBJECTS:
        found, baseline = ours.scores()[subject], plain.scores()[subject]
        shares = (f"{found[key]:.1%}" for key in ("picp", "picp_worst_tenth"))
        ratio = found["crps"] / baseline["crps"]
        print_row(
            subject, *shares, f"{found['mpiw']:.3g}", f"{baseline['picp']:.0%}", f"{ratio:.3f}"
        )


def learning(data: Dataset) -> None:
    """The mean epistemic deviation in the plume, after 1,000 steps on more and more cases."""
    print_row("training cases", *TARGETS, header=True)
    train, validation = (
        np.flatnonzero(np.array(data.splits) == k) for k in ("train", "validation")
    )
    for count in (30, 125, 500):
        part = data.subset(np.sort(np.append(train[:count], validation[:10])))
        task = Task.prepare(Config(model="plumenet", steps=1000), part)
        surrogate, found = fit(task, validate_at=[1000]), Coverage(LEVEL)
        test = data.split("test").subset(slice(50))
        for case, piece in pieces_of(surrogate, test, 16, 0, run_here, None):
            found.add(assembled(surrogate, case, piece, Calibration()))
        print_row(
            count, *(f"{found.scores()[f'{name}_plume']['epistemic']:.3g}" for name in TARGETS)
        )
