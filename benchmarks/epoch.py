"""An epoch of `raygcs train` at the published size, beside the plain networks and a peer."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.measure import Measured, measure, print_row, raygcs_command
from raygcs.data.writer import write_dataset
from raygcs.schema.case import Case
from raygcs.simulation.plan import Plan
from raygcs.tracking.store import open_client

TRAINING_CASES, EPOCHS = 5, 4  # the first epoch warms up and is not counted


def mixed_thickness(count: int) -> list[Case]:
    """Draws from the prior at evenly spaced quantiles of thickness."""
    drawn = sorted(
        (Plan.default("radial", (96, 200), 0).draw(i)[0] for i in range(500)), key=lambda c: c.rows
    )
    return [drawn[int((i + 0.5) * len(drawn) / count)] for i in range(count)]


def with_plume(case: Case) -> Case:
    """Flow takes minutes a case at this size, and a step's cost does not depend on the values."""
    z, r = case.grid.centres
    front = 20 * np.sqrt(case.grid.time)[:, None, None] * (1 - z[:, None] / 250)
    saturation = 0.7 * (1 - r / front).clip(min=0) * case["active"]
    return replace(case, values={**case.values, "saturation": saturation.astype(np.float32)})


def run(scratch: Path) -> None:
    cases = [*mixed_thickness(TRAINING_CASES), *mixed_thickness(1)]
    data = scratch / "data"
    write_dataset(data, map(with_plume, cases), ["train"] * TRAINING_CASES + ["validation"], {})
    print(f"Rows of the training cases, then the validation case: {[c.rows for c in cases]}\n")

    def plain(network: str) -> tuple[np.ndarray, Measured]:
        measured = measure("benchmarks.plain_training", network, data, EPOCHS)
        return np.array(measured.result["epoch_seconds"][1:]), measured

    def ours(model: str, exact: bool) -> tuple[np.ndarray, Measured]:
        measured = raygcs_command(
            *("train", "--model", model, "--preset", "paper", "--target", "saturation"),
            *("--data", data, "--epochs", EPOCHS, "--set", f"exact={exact}"),
            *("--out", scratch / f"{model}-{exact}"),
        )
        clock = open_client().get_metric_history(measured.result["run_id"], "seconds")
        return np.diff(sorted(point.value for point in clock)), measured

    print_row("network", "run", "epoch, s", "range, s", "speed-up", "peak, GB", header=True)
    for model in ("fno", "ufno"):
        baseline, measured = plain(model)
        _show(model, "plain", baseline, baseline, measured)
        if model == "fno":
            _show(model, "neuraloperator", baseline, *plain("neuraloperator"))
        _show(model, "`raygcs train`", baseline, *ours(model, exact=False))
        _show(model, "`raygcs train --set exact=true`", baseline, *ours(model, exact=True))


def _show(model: str, name: str, baseline: np.ndarray, seconds: np.ndarray, run: Measured) -> None:
    median, spread = np.median(seconds), f"{seconds.min():.1f}–{seconds.max():.1f}"
    ratio = np.median(baseline) / median
    print_row(model, name, f"{median:.1f}", spread, f"{ratio:.1f}×", f"{run.peak_gb:.1f}")
