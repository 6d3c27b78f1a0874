"""Fit the predicted variance to a trained surrogate's errors."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from raygcs.physics.plume import in_plume
from raygcs.schema.variables import FIELDS
from raygcs.surrogate.batch import as_stored
from raygcs.surrogate.sampling import Sampler
from raygcs.surrogate.variance import Variance, bias_and_deviation, first_layers, series_size

IN_PLUME, ANYWHERE = 750, 250  # values taken from each case
BATCH, STEPS_PER_CASE, MOST_STEPS = 1024, 10, 3000
LEARNING_RATE, WEIGHT_DECAY = 0.01, 0.3
QUANTILES = (torch.arange(8) + 0.5) / 8
LEAK = 0.05  # of a quantile below the least possible value, so that it can come back


@dataclass(frozen=True)
class Examples:
    """Of one case. Errors and the room below a prediction are in units of the cues' sizes."""

    channels: np.ndarray  # (value, channel)
    errors: np.ndarray  # (value, field)
    room: np.ndarray  # (value, field)
    series_errors: dict[str, np.ndarray]  # (time,)


def examples(sampler: Sampler) -> Examples:
    case, cues, targets = sampler.case, sampler.cues(), sampler.surrogate.config.targets
    predicted = {
        k: as_stored(case, k, v.cpu().numpy()) for k, v in cues.outputs.items() if k in FIELDS
    }
    anywhere = np.flatnonzero(cues.as_listed(case["active"]))
    plume = np.flatnonzero(cues.as_listed(in_plume(case, case.values, predicted)))
    rng = np.random.default_rng(case.realisation)
    chosen = np.append(
        rng.choice(plume if plume.size else anywhere, IN_PLUME), rng.choice(anywhere, ANYWHERE)
    )
    ours, sizes = (each.cpu().numpy()[chosen] for each in (cues.predicted, cues.sizes))
    true = np.stack([cues.as_listed(case[name])[chosen] for name in targets], axis=-1)
    lows = np.array([sampler.gauges.bounds(name)[0] for name in targets], np.float32)
    series, true_series = sampler.gauges.read(predicted), sampler.gauges.read(case.values)
    return Examples(
        cues.channels(torch.from_numpy(chosen).to(cues.sizes.device)).half().cpu().numpy(),
        (true - ours) / sizes,
        (ours - lows) / sizes,
        {k: np.abs(true_series[k] - v) / series_size(v) for k, v in series.items()},
    )


def fit_variance(seen: Iterable[Examples]) -> Variance:
    """By the CRPS of a normal distribution. Its likelihood would follow the few largest errors."""
    cases, series = list(seen), defaultdict(list)
    channels, errors, room = (
        torch.from_numpy(np.concatenate([getattr(case, name) for case in cases]))
        for name in ("channels", "errors", "room")
    )
    generator = torch.Generator().manual_seed(0)
    layers = first_layers(channels.shape[1], errors.abs().mean(dim=0), generator)
    parameters = [layer.requires_grad_() for layer in layers.values()]
    steps = min(STEPS_PER_CASE * len(cases), MOST_STEPS)
    optimiser = torch.optim.AdamW(parameters, weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, LEARNING_RATE, total_steps=steps)
    for _ in range(steps):
        chosen = torch.randint(len(errors), (BATCH,), generator=generator)
        bias, deviation = bias_and_deviation(layers, channels[chosen].float())
        _pinball(bias, deviation, errors[chosen], room[chosen]).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1, foreach=True)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()

    for case in cases:
        for name, values in case.series_errors.items():
            series[name].append(values)
    # A normal's deviation, from its mean absolute value.
    shares = {
        k: np.mean(v, axis=0, dtype=np.float32) * (np.pi / 2) ** 0.5 for k, v in series.items()
    }
    return Variance({name: layer.detach() for name, layer in layers.items()}, shares)


def _pinball(bias: Tensor, deviation: Tensor, errors: Tensor, room: Tensor) -> Tensor:
    levels = QUANTILES.view(-1, 1, 1)
    quantiles = bias + deviation * torch.special.ndtri(levels)
    quantiles = quantiles + (1 - LEAK) * F.relu(-room - quantiles)
    missed = errors - quantiles
    return torch.maximum(levels * missed, (levels - 1) * missed).mean()
