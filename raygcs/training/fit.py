"""The one training loop, for local runs, Ray Train workers, Tune trials, folds and fine-tuning."""

import math
import time
from collections import defaultdict
from collections.abc import Container

import numpy as np
import torch
from torch import Tensor, nn

from raygcs.errors import DivergedError
from raygcs.evaluation.score import score
from raygcs.nn.ensemble import Ensemble
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.keeper import Keeper
from raygcs.training.lessons import lessons
from raygcs.training.objective import Objective
from raygcs.training.order import Reader, read_directly
from raygcs.training.output_loss import total
from raygcs.training.runtime import Report, Runtime
from raygcs.training.schedule import fine_tuning_shares, learning_rate
from raygcs.training.task import Task


def fit(
    task: Task,
    runtime: Runtime | None = None,
    read: Reader = read_directly,
    validate_at: Container[int] | None = None,
) -> Surrogate:
    """Train with Adam and return the weights that validated best.

    Validation follows the last step and each step in `validate_at`, by default every epoch, but
    for those of pre-training.
    """
    config, runtime = task.config, runtime or Runtime()
    torch.manual_seed(config.seed)
    surrogate = Surrogate(task.card(), runtime.device)
    network = surrogate.network
    assert not isinstance(network, Ensemble), "fit each of Task.members()"
    surrogate.in_training, keeper = True, Keeper(surrogate, config)
    objective = runtime.distributed(Objective(surrogate, task), task.skips_weights)
    parts = network.parts()
    shares = fine_tuning_shares(config, list(parts))
    decay = 0 if config.bayes else config.weight_decay  # the prior takes its place
    groups = [{"params": weights} for weights in parts.values()]
    optimiser = torch.optim.Adam(groups, weight_decay=decay, fused=True)
    epoch = config.steps_per_epoch(len(task.train))
    validate_at = validate_at or range(epoch, 2**62, epoch)
    own_validation = task.validation.subset(slice(runtime.rank, None, runtime.workers))
    if task.start:
        network.load_state_dict(task.start.weights)
        keeper.consider(score(surrogate, own_validation, runtime.summed))

    step, progress, started = 0, 0.0, time.perf_counter()
    recent_losses: dict[str, list[Tensor]] = defaultdict(list)
    with lessons(task, read, range(runtime.rank, config.batch_size, runtime.workers)) as teach:
        while progress < 1:
            pretraining = progress < config.pretraining
            losses = objective.train()(teach(step, pretraining))
            (total(losses) * runtime.workers).backward()  # their gradients are averaged
            if config.gradient_clip:
                nn.utils.clip_grad_norm_(network.parameters(), config.gradient_clip, foreach=True)
            rate = learning_rate(config, progress, keeper.plateaus)
            for group, share in zip(optimiser.param_groups, shares, strict=True):
                group["lr"] = rate if pretraining else rate * share
            optimiser.step()
            optimiser.zero_grad()
            for name, loss in losses.items():
                recent_losses[name].append(loss.detach())

            step += 1
            progress = _progress(task, runtime, step, time.perf_counter() - started)
            runtime.advance(progress)
            if (pretraining or step not in validate_at) and progress < 1:
                continue

            network.eval()
            scores = score(surrogate, own_validation, runtime.summed)
            metrics = {f"validation_{name}": value for name, value in scores.items()}
            metrics |= _mean_losses(runtime, recent_losses)
            metrics |= {"current_learning_rate": rate, "seconds": time.perf_counter() - started}
            recent_losses.clear()
            if not all(map(math.isfinite, metrics.values())):
                raise DivergedError(
                    f"Training diverged by step {step}: its numbers are no longer finite. Lower "
                    f"learning_rate, which is {config.learning_rate:g}."
                )
            improved = keeper.consider(scores)
            progress = 1 if keeper.out_of_patience else progress
            report = Report(step=step, progress=progress, metrics=metrics)
            runtime.report(report, surrogate if improved else None)
    keeper.restore()
    surrogate.in_training = False
    return surrogate


def _mean_losses(runtime: Runtime, by_step: dict[str, list[Tensor]]) -> dict[str, float]:
    means = torch.stack([torch.stack(steps).mean() for steps in by_step.values()])
    totals = runtime.summed(means.cpu().numpy()).tolist()
    return {f"loss_{name}": total for name, total in zip(by_step, totals, strict=True)}


def _progress(task: Task, runtime: Runtime, step: int, seconds: float) -> float:
    """From 0 to 1. Time is the mean of the workers' clocks, so that all stop at one step."""
    if minutes := task.config.minutes:
        mean_seconds = runtime.summed(np.array([seconds])).item() / runtime.workers
        return min(mean_seconds / (60 * minutes), 1.0)
    return step / task.config.total_steps(len(task.train))
