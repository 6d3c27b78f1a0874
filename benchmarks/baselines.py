"""PlumeNet after 2 minutes beside the best published model after 20, each on one core."""

from pathlib import Path

import raygcs  # isort: skip  # noqa: F401 (sets torch's memory option)
import torch

from benchmarks.measure import print_row
from benchmarks.plumenet import DATASETS, SCORES, over_seeds, simulated

BEST = {"radial": ("ufno", 0.004), "section": ("fno", 0.016), "box": ("fno", 0.004)}  # and its rate


def run(scratch: Path) -> None:
    torch.set_num_threads(1)
    print_row("geometry", "model", *SCORES, "s", header=True)
    for kind, (model, rate) in BEST.items():
        data = simulated(scratch, kind, *DATASETS[kind])
        published = {"model": model, "learning_rate": rate, "features": False, "minutes": 20}
        for settings in ({"model": "plumenet", "minutes": 2}, published):
            print_row(kind, settings["model"], *over_seeds(data, settings))
