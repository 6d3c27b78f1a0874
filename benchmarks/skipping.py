"""Skipping padding and inactive rows changes the function. Does it cost accuracy?"""

from pathlib import Path

import numpy as np

import raygcs
from benchmarks.measure import print_row
from raygcs.evaluation import ERROR
from raygcs.nn.models import MODELS
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

SEEDS, EPOCHS = (0, 1, 2), 8


def run(scratch: Path) -> None:
    task = Task.prepare(Config(), raygcs.open_dataset())
    print_row("network", "function", "validation error by seed", "mean", header=True)
    for model in MODELS:
        for exact in (False, True):
            configs = (Config(model=model, exact=exact, seed=s, epochs=EPOCHS) for s in SEEDS)
            errors = [fit(task.with_config(c)).card.scores["validation"][ERROR] for c in configs]
            by_seed = ", ".join(f"{error:.3f}" for error in errors)
            print_row(model, "exact" if exact else "default", by_seed, f"{np.mean(errors):.3f}")
