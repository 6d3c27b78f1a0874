"""Time and memory on a dataset of the published grid, and on one ten times as large."""

import shutil
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from benchmarks.epoch import mixed_thickness, with_plume
from benchmarks.measure import print_row, raygcs_command
from raygcs.data.dataset import open_dataset
from raygcs.data.writer import write_dataset

SIZES, HELD_OUT = (400, 4000), 4
# So small that reading is most of the work.
SETTINGS = ("width=1", "modes=1", "head_width=1", "features=false")
NETWORK = ("--model", "fno", *(f"--set={setting}" for setting in SETTINGS))


def run(scratch: Path) -> None:
    drawn = [with_plume(case) for case in mixed_thickness(20)]
    print_row("cases", "decoded, GB", "one epoch of `train`, s", "peak, GB", header=True)
    for count in SIZES:
        data = scratch / "data"
        cases = (replace(case, realisation=i) for i, case in enumerate(islice(cycle(drawn), count)))
        write_dataset(data, cases, ["train"] * (count - HELD_OUT) + ["validation"] * HELD_OUT, {})
        options = ("--data", data, "--target", "saturation", "--epochs", 1)
        measured = raygcs_command("train", *NETWORK, *options, "--out", scratch / str(count))
        decoded = count * open_dataset(data).case_bytes / 1e9
        print_row(count, f"{decoded:.1f}", f"{measured.seconds:.0f}", f"{measured.peak_gb:.1f}")
        shutil.rmtree(data)
