"""The speed and memory of sampling, beside a plain loop and beside Flow."""

import time
from collections.abc import Callable
from pathlib import Path

import raygcs  # isort: skip
import numpy as np
import torch

from benchmarks import yardstick
from benchmarks.epoch import mixed_thickness, with_plume
from benchmarks.measure import print_row, raygcs_command
from benchmarks.plain_training import DEVICE, dense
from raygcs.cluster.sampling import actor_pool
from raygcs.cluster.session import connected
from raygcs.data.writer import write_dataset
from raygcs.schema.case import Case
from raygcs.simulation.plan import Plan
from raygcs.surrogate.sampling import Sampler
from raygcs.surrogate.spreads import spreads_of
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import Config, with_preset
from raygcs.training.task import Task

DROPOUT, SAMPLES = 0.2, 1000
BOX, SIMULATED = (10, 24, 24), 8


def run(scratch: Path) -> None:
    published(scratch)
    boxes(scratch)
    memory(scratch)


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def untrained(config: Config, cases: list[Case], folder: Path) -> Task:
    """A sample's cost does not depend on the weights."""
    write_dataset(folder, [*cases, cases[0]], ["train"] * len(cases) + ["validation"], {})
    return Task.prepare(config, raygcs.open_dataset(folder))


@torch.inference_mode()
def published(scratch: Path) -> None:
    cases = [with_plume(case) for case in mixed_thickness(3)]
    settings = {"model": "ufno", "targets": ["saturation"], "dropout": DROPOUT}
    task = untrained(with_preset("paper", ("benchmark", settings)), cases, scratch / "published")
    plain = yardstick.build("ufno", dropout=DROPOUT).to(DEVICE).eval()
    for layer in plain.modules():
        if isinstance(layer, torch.nn.Dropout):
            layer.train()
    inputs, surrogate = dense(task, task.validation)[0], Surrogate(task.card())
    baseline = np.median([seconds(lambda: plain(inputs).cpu()) for _ in range(4)][1:])

    def ours(case: Case) -> float:
        sampler = Sampler(surrogate, case)
        sampler.statistics(0, range(1))  # computes what all of its samples share
        return seconds(lambda: sampler.statistics(0, range(5))) / 5

    each = [ours(case) for case in cases]
    print_row("U-FNO at 96×200×24", "s a sample", "speed-up", header=True)
    print_row("plain loop", f"{baseline:.2f}", "1×")
    for title, taken in (
        *((f"{c.rows} rows", s) for c, s in zip(cases, each, strict=True)),
        ("mean", np.mean(each)),
    ):
        print_row(title, f"{taken:.2f}", f"{baseline / taken:.1f}×")


def boxes(scratch: Path) -> None:
    """Flow's time differs much between cases, and a sample's hardly does."""
    plan, cases = Plan.default("box", BOX, 0), []
    flow = [seconds(lambda i=i: cases.append(plan.run((i, None))[0])) for i in range(SIMULATED)]
    surrogate = Surrogate(untrained(Config(model="plumenet"), cases, scratch / "boxes").card())

    def pooled(actors: int) -> float:
        with actor_pool(surrogate, 0, actors) as pool:
            list(spreads_of(surrogate, cases[-1:] * 2, 2, 0, pool))  # starts them
            return seconds(lambda: list(spreads_of(surrogate, cases[:2], SAMPLES, 0, pool))) / 2

    with connected():
        one, two = pooled(1), pooled(2)
    print(f"\nFlow: {np.mean(flow):.1f} s, and {np.mean(flow[:2]):.1f} s for the two sampled.")
    print(f"{SAMPLES:,} samples: {one:.1f} s on one actor and {two:.1f} s on two.", flush=True)


def memory(scratch: Path) -> None:
    case = raygcs.open_dataset()[0]
    task = untrained(Config(model="plumenet"), [case], scratch / "small")
    Surrogate(task.card()).save(scratch / "model")
    print_row("samples", "`raygcs uq`, s", "peak, GB", header=True)
    for samples in (100, 10_000):
        options = ("--samples", samples, "--actors", 2, "--out", scratch / f"{samples}.nc")
        done = raygcs_command(
            "uq", scratch / "model", task.train.folder, "--split", "train", *options
        )
        print_row(f"{samples:,}", f"{done.seconds:.0f}", f"{done.peak_gb:.2f}")
