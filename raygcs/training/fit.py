"""The one training loop, for local runs, Ray Train workers and Tune trials."""

import math
import time
from collections.abc import Container
from contextlib import closing

import numpy as np
import torch
from torch import Tensor, nn

from raygcs.errors import DivergedError
from raygcs.evaluation import ERROR
from raygcs.evaluation.score import score
from raygcs.nn.bayesian import Bayesian
from raygcs.schema.case import Case
from raygcs.surrogate.sampling import WEIGHT_STREAM, dropout_noise
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import Config
from raygcs.training.objective import output_losses
from raygcs.training.order import Reader, read_directly, training_batches
from raygcs.training.runtime import Report, Runtime
from raygcs.training.schedule import learning_rate
from raygcs.training.task import Task


def fit(
    task: Task,
    runtime: Runtime | None = None,
    read: Reader = read_directly,
    validate_at: Container[int] | None = None,
) -> Surrogate:
    """Train with Adam and return the weights that validated best.

    Validation follows the last step and each step in `validate_at`, by default every epoch.
    """
    config, runtime = task.config, runtime or Runtime()
    assert config.ensemble == 1, "fit each of Task.members()"
    torch.manual_seed(config.seed)
    surrogate = Surrogate(task.card(), runtime.device)
    surrogate.remembers = True
    network = runtime.distributed(surrogate.network)
    parameters = list(network.parameters())
    decay = 0 if config.bayes else config.weight_decay  # the prior takes its place
    optimiser = torch.optim.Adam(parameters, weight_decay=decay, fused=True)
    epoch = config.steps_per_epoch(len(task.train))
    validate_at = validate_at or range(epoch, 2**62, epoch)
    own_validation = task.validation.subset(slice(runtime.rank, None, runtime.workers))
    own_slots = range(runtime.rank, config.batch_size, runtime.workers)

    step, progress, started = 0, 0.0, time.perf_counter()
    best_error, best_weights, recent_losses = math.inf, {}, []
    with closing(training_batches(task.train, read, config.seed, own_slots)) as batches:
        while progress < 1:
            noise = dropout_noise(surrogate, ((config.seed, step, slot) for slot in own_slots))
            if isinstance(surrogate.network, Bayesian):
                surrogate.network.redraw((config.seed, step, WEIGHT_STREAM))
            parts = _batch_losses(task, surrogate, network.train(), next(batches), noise)
            (parts.sum() * runtime.workers).backward()  # the workers' gradients are averaged
            if config.gradient_clip:
                nn.utils.clip_grad_norm_(parameters, config.gradient_clip, foreach=True)
            optimiser.param_groups[0]["lr"] = learning_rate(config, progress)
            optimiser.step()
            optimiser.zero_grad()
            recent_losses.append(parts.detach())

            step += 1
            progress = _progress(task, runtime, step, time.perf_counter() - started)
            runtime.advance(progress)
            if step not in validate_at and progress < 1:
                continue

            network.eval()
            scores = score(surrogate, own_validation, runtime.summed)
            metrics = {f"validation_{name}": value for name, value in scores.items()}
            metrics |= _mean_losses(task, runtime, recent_losses)
            metrics["current_learning_rate"] = optimiser.param_groups[0]["lr"]
            metrics["seconds"] = time.perf_counter() - started
            recent_losses.clear()
            if not all(map(math.isfinite, metrics.values())):
                raise DivergedError(
                    f"Training diverged by step {step}: its numbers are no longer finite. Lower "
                    f"learning_rate, which is {config.learning_rate:g}."
                )
            shortfall = _shortfall(config, scores)
            if improved := shortfall < best_error:
                best_error = shortfall
                best_weights = {k: v.clone() for k, v in surrogate.network.state_dict().items()}
                surrogate.record_scores("validation", scores)
            report = Report(step=step, progress=progress, metrics=metrics)
            runtime.report(report, surrogate if improved else None)
    surrogate.network.load_state_dict(best_weights)
    surrogate.remembers = False
    return surrogate


def _shortfall(config: Config, scores: dict[str, float]) -> float:
    if config.keep_best == ERROR:
        return scores[ERROR]
    return 1 - float(np.mean([scores[f"{name}_r2"] for name in config.targets]))


def _batch_losses(
    task: Task, surrogate: Surrogate, network: nn.Module, cases: list[Case], noise: Tensor
) -> Tensor:
    """(output,): these cases' part in the mean loss of the whole batch."""
    batch = surrogate.batch(cases, with_truth=True)
    with surrogate.autocast():
        output = network(batch.inputs, noise)
    by_case = output_losses(surrogate, task.config, output, batch)
    if isinstance(surrogate.network, Bayesian):
        values = len(task.train) * math.prod(surrogate.grid.shape) * len(surrogate.grid.time)
        tempered = task.config.lambda_kl * surrogate.network.divergence() / values
        by_case["kl"] = tempered.expand(len(cases))
    return torch.stack(list(by_case.values())).sum(dim=1) / task.config.batch_size


def _mean_losses(task: Task, runtime: Runtime, by_step: list[Tensor]) -> dict[str, float]:
    means = runtime.summed(torch.stack(by_step).mean(dim=0).cpu().numpy()).tolist()
    names = (*task.card().outputs, *["kl"] * task.config.bayes)
    return {f"loss_{name}": mean for name, mean in zip(names, means, strict=True)}


def _progress(task: Task, runtime: Runtime, step: int, seconds: float) -> float:
    """From 0 to 1. Time is the mean of the workers' clocks, so that all stop at one step."""
    if minutes := task.config.minutes:
        mean_seconds = runtime.summed(np.array([seconds])).item() / runtime.workers
        return min(mean_seconds / (60 * minutes), 1.0)
    return step / task.config.total_steps(len(task.train))
