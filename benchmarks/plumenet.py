"""PlumeNet's errors on fresh simulations, and what each of its parts brings."""

import time
from pathlib import Path
from typing import Any

import raygcs  # isort: skip
import numpy as np
import torch

from benchmarks.measure import print_row, raygcs_command
from raygcs.data.dataset import Dataset
from raygcs.evaluation.further import full_score
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

SEEDS, STEPS = (0, 1, 2), 1000
# Grid, cases and seed. 500 of the radial cases train.
DATASETS = {"radial": ("16x32", 713, 7), "section": ("10x50", 400, 1), "box": ("5x16x16", 400, 1)}
SCORES = ("saturation_relative_l2", "pressure_buildup_relative_l2", "mass_error")
VARIANTS: dict[str, dict[str, Any]] = {
    "PlumeNet": {},
    "no mass constraint": {"conserve_mass": False},
    "no network": {"steps": 1, "learning_rate": 1e-12},
    "no features": {"features": False},
    "a U-FNO for trunk and head": {"model": "ufno", "width": 8, "loss_units": "physical"},
}


def run(scratch: Path) -> None:
    ablation(simulated(scratch, "radial", *DATASETS["radial"]))


def simulated(scratch: Path, kind: str, grid: str, cases: int, seed: int, *more: str) -> Dataset:
    folder = scratch / f"{kind}-{seed}"
    raygcs_command(
        "simulate", kind, "--grid", grid, "--cases", cases, "--seed", seed, "--out", folder, *more
    )
    return raygcs.open_dataset(folder)


def ablation(data: Dataset) -> None:
    torch.set_num_threads(1)
    print_row("variant", *SCORES, "s", header=True)
    for name, settings in VARIANTS.items():
        print_row(name, *over_seeds(data, {"model": "plumenet", "steps": STEPS} | settings))


def over_seeds(data: Dataset, settings: dict[str, Any]) -> list[str]:
    """Each test score's mean and range, and the median seconds of training."""
    scores, seconds = [], []
    for seed in SEEDS:
        task, started = Task.prepare(Config(**settings, seed=seed), data), time.perf_counter()
        surrogate = fit(task)
        seconds.append(time.perf_counter() - started)
        found = full_score(surrogate, data.split("test"))
        scores.append([found.get(name, found.get(f"{name}_estimate")) for name in SCORES])
    spans = (f"{s.mean():.4f} ({s.min():.4f}–{s.max():.4f})" for s in np.transpose(scores))
    return [*spans, f"{np.median(seconds):.0f}"]
