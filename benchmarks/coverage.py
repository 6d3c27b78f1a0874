"""How often the default intervals hold the truth, and how their epistemic part follows the data."""

from itertools import chain
from pathlib import Path

import raygcs  # isort: skip
import numpy as np

from benchmarks.measure import print_row
from benchmarks.plumenet import DATASETS, simulated
from raygcs.comparison.uq_methods import UNFAMILIAR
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
FIELD_SUBJECTS = tuple(name + region for name in TARGETS for region in ("_plume", ""))
SUBJECTS = (*FIELD_SUBJECTS, "plume_extent", "peak_buildup", "trapped_mass")


def run(scratch: Path) -> None:
    for kind, (grid, _, _) in DATASETS.items():
        further = simulated(scratch, kind, grid, *FURTHER[kind])
        data = joined(simulated(scratch, kind, *DATASETS[kind]), further, scratch / kind)
        coverage(surrogate := trained(data), data)
        if kind == "radial":
            learning(data)
        if kind == "section":
            others = {
                prior: simulated(scratch, kind, grid, 20, seed, "--prior", prior)
                for seed, prior in enumerate(UNFAMILIAR, 3)
            }
            unfamiliar(surrogate, data.split("test"), others)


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
        found = epistemic(fit(task, validate_at=[1000]), data.split("test"))
        print_row(count, *(f"{found[f'{name}_plume']:.3g}" for name in TARGETS))


def unfamiliar(surrogate: Surrogate, test: Dataset, others: dict[str, Dataset]) -> None:
    """The mean epistemic deviation on each prior, over that on the test cases."""
    usual = epistemic(surrogate, test)
    print_row("prior", *FIELD_SUBJECTS, header=True)
    for prior, cases in others.items():
        found = epistemic(surrogate, cases)
        print_row(prior, *(f"{found[each] / usual[each]:.2f}" for each in FIELD_SUBJECTS))


def epistemic(surrogate: Surrogate, cases: Dataset) -> dict[str, float]:
    found = Coverage(LEVEL)
    for case, piece in pieces_of(surrogate, cases.subset(slice(50)), 16, 0, run_here, None):
        found.add(assembled(surrogate, case, piece, Calibration()))
    return {subject: scores["epistemic"] for subject, scores in found.scores().items()}
