"""What `simulate` adds to Flow's own time, how it scales with cores, and the published sizes."""

import os
import time
from pathlib import Path

from benchmarks.measure import print_row, raygcs_command
from raygcs.simulation.campaign import Campaign
from raygcs.simulation.grids import SHAPES, written
from raygcs.simulation.plan import Plan

SHARE_CASES, SCALING_CASES = 8, 60
PUBLISHED = {"section": ("20x100", 40), "box": ("10x50x50", 10)}


def run(scratch: Path) -> None:
    print_row("geometry", "grid", "s a case", "our share", header=True)
    for geometry, (shape, *_) in SHAPES.items():
        plan = Plan.default(geometry, shape, 0).model_copy(update={"cases": SHARE_CASES})
        seconds, in_flow = _in_this_process(plan, scratch / geometry)
        print_row(
            geometry, written(shape), f"{seconds / SHARE_CASES:.1f}", f"{1 - in_flow / seconds:.1%}"
        )

    plan = Plan.default("section", SHAPES["section"][0], 0).model_copy(
        update={"cases": SCALING_CASES}
    )
    alone, _ = _in_this_process(plan, scratch / "one core")
    options = ("--cases", SCALING_CASES, "--design", plan.design, "--out", scratch / "all cores")
    shared = raygcs_command("simulate", "section", *options).seconds
    print(
        f"\n{SCALING_CASES} sections: {alone:.0f} s in one process, {shared:.0f} s through the ",
        end="",
    )
    print(f"command on {os.cpu_count()} cores with its start-up, {alone / shared:.2f}×\n")

    print_row(
        "grid",
        "cases",
        "`simulate`, s",
        "peak, GB",
        "an FNO epoch with start-up, s",
        "peak, GB",
        header=True,
    )
    for kind, (grid, cases) in PUBLISHED.items():
        data = scratch / grid
        simulated = raygcs_command(
            "simulate", kind, "--cases", cases, "--grid", grid, "--out", data
        )
        options = ("--data", data, "--epochs", 1, "--out", scratch / f"{grid} model")
        modes = f"--set=modes=[4,{16 if kind == 'box' else 8},4]"
        plain = ("--model", "fno", "--set=features=false", modes)
        both = (simulated, raygcs_command("train", *plain, *options))
        print_row(
            grid, cases, *(text for m in both for text in (f"{m.seconds:.0f}", f"{m.peak_gb:.1f}"))
        )


def _in_this_process(plan: Plan, out: Path) -> tuple[float, float]:
    """The whole campaign's seconds without Ray, and those of them that Flow's processes took."""
    started, before = time.perf_counter(), os.times()
    campaign = Campaign(out, plan, append=False)
    while jobs := campaign.next_jobs():
        for job in jobs:
            campaign.record(plan.run(job))
    campaign.finish()
    return time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4])
