import subprocess
import sys
from itertools import count, islice
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from raygcs.errors import DivergedError
from raygcs.evaluation.score import score
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import with_preset
from raygcs.training.fit import fit
from raygcs.training.order import batch_positions
from raygcs.training.runtime import Runtime
from raygcs.training.schedule import learning_rate
from raygcs.training.task import Task


class Listening(Runtime):
    def __init__(self):
        self.reports = []

    def report(self, report, best):
        self.reports.append(report)


@pytest.mark.parametrize(("model", "epochs"), [("ufno", 350), ("vnet", 750)])
def test_the_paper_preset_restarts_as_torchs_scheduler_does(model, epochs):
    config = with_preset("paper", ("test", {"model": model}))
    assert config.epochs == epochs
    optimiser = torch.optim.SGD([torch.zeros(1)], lr=1e-3)
    reference = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(optimiser, 50, 2, 1e-6)
    for epoch in range(epochs):
        ours = learning_rate(config, epoch / epochs)
        assert ours == pytest.approx(reference.get_last_lr()[0])
        optimiser.step()
        reference.step()


def test_each_epoch_shows_every_case_once_in_a_new_order():
    first, second = np.concatenate(list(islice(batch_positions(10, 4, 0), 5))).reshape(2, 10)
    assert sorted(first) == sorted(second) == list(range(10))
    assert first.tolist() != second.tolist()


def test_the_best_weights_are_kept_not_the_last(tiny_task):
    class Spoiling(Listening):
        def report(self, report, best):
            super().report(report, best)
            if best:
                best.network.out.bias.data += 5

    runtime, task = Spoiling(), tiny_task(steps=4)
    surrogate = fit(task, runtime, validate_at=[2])
    errors = [report.metrics["validation_error"] for report in runtime.reports]
    assert min(errors) < errors[-1]
    assert score(surrogate, task.validation)["error"] == pytest.approx(min(errors))


def test_the_paper_keeps_the_weights_of_greatest_r2(tiny_task):
    runtime = Listening()
    task = tiny_task(steps=14, learning_rate=0.2, cycles=4, warmup=0, keep_best="r2")
    kept = fit(task, runtime, validate_at=range(15)).card.scores["validation"]
    both = [
        sum(r.metrics[f"validation_{name}_r2"] for name in task.config.targets)
        for r in runtime.reports
    ]
    assert kept["saturation_r2"] + kept["pressure_buildup_r2"] == max(both)


def test_a_seed_fixes_the_result(tiny_task):
    first, again, other = (fit(tiny_task(steps=3, seed=seed)).card.scores for seed in (1, 1, 2))
    assert first == again != other


def test_the_schedule_fits_itself_to_a_time_budget(tiny_task, monkeypatch):
    runtime, ticks = Listening(), count(step=0.2)
    monkeypatch.setattr("raygcs.training.fit.time", SimpleNamespace(perf_counter=ticks.__next__))
    fit(tiny_task(minutes=0.04), runtime)
    last = runtime.reports[-1]
    assert last.progress == 1 and last.metrics["seconds"] >= 2.4
    assert last.metrics["current_learning_rate"] < max(
        report.metrics["current_learning_rate"] for report in runtime.reports
    )


def test_divergence_is_an_error_not_a_surrogate(tiny_task):
    with pytest.raises(DivergedError, match="learning_rate"):
        fit(tiny_task(steps=6, learning_rate=1e30))


def test_the_loop_needs_neither_ray_nor_mlflow():
    probe = "import sys, raygcs.training.fit; print({'ray', 'mlflow', 'xarray'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_the_rate_falls_at_each_plateau_and_training_stops_when_patience_ends(tiny_task):
    runtime = Listening()
    stuck = {"model": "fno", "frozen": ["lift", "spectral", "local", "hidden", "out"]}
    task = tiny_task(steps=99, plateau=2, patience=5, warmup=0, learning_rate=0.1, **stuck)
    fit(task, runtime, validate_at=range(99))
    rates = [report.metrics["current_learning_rate"] for report in runtime.reports]
    assert rates == pytest.approx([0.1, 0.1, 0.1, 0.01, 0.01, 0.001], rel=0.01)
    assert runtime.reports[-1].progress == 1


def test_the_mlp_has_the_papers_layers_and_dropout_rates(small):
    config = with_preset("paper", ("test", {"model": "mlp"}))
    network = Surrogate(Task.prepare(config, small).card()).network
    assert [layer[0].out_features for layer in network.hidden] == [128, 64, 32, 16]
    kept = network.kept(torch.linspace(0, 1, 2000).expand(1, 4, -1))
    assert (kept[0] == 0).float().mean(dim=1).tolist() == pytest.approx(
        [0.3, 0.25, 0.2, 0.15], abs=1e-3
    )
