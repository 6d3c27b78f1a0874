"""Skipping padding and inactive rows changes the function. Does it cost accuracy?"""

from concurrent.futures import ProcessPoolExecutor
from itertools import islice, product
from multiprocessing import get_context
from pathlib import Path

import raygcs  # isort: skip
import numpy as np
import torch

from benchmarks.measure import print_row
from raygcs.evaluation import ERROR
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

MODELS = ("fno", "ufno", "temporal_cnn", "unet", "vnet")
SEEDS, WIDTH, EPOCHS = (0, 1, 2), 8, 6


def validation_error(config: Config) -> float:
    torch.set_num_threads(1)
    return fit(Task.prepare(config, raygcs.open_dataset())).card.scores["validation"][ERROR]


def run(scratch: Path) -> None:
    configs = [
        Config(model=model, exact=exact, features=False, seed=seed, width=WIDTH, epochs=EPOCHS)
        for model, exact, seed in product(MODELS, (False, True), SEEDS)
    ]
    print_row("network", "skipping: mean (range)", "`exact=true`: mean (range)", header=True)
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        results = pool.map(validation_error, configs)
        for model in MODELS:
            both = [np.array(list(islice(results, len(SEEDS)))) for _ in range(2)]
            print_row(model, *(f"{e.mean():.3f} ({e.min():.3f}–{e.max():.3f})" for e in both))
