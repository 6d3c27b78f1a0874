"""The predicted mean and variance of a trained network's error (eq. 19), for every cell and time.

A small network reads what the surrogate was given and what it made of that. The simulator has no
noise, so this aleatoric part is what the surrogate fails to resolve even on cases that it has seen.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from raygcs.surrogate.error_cues import Cues

Layers = Mapping[str, Tensor]
Noise = dict[str, tuple[np.ndarray, np.ndarray]]  # each field's bias and deviation

WIDTH, DEPTH = 64, 3
LOG_RANGE = (-9.0, 6.0)
CHUNK = 2**15  # values in one pass


@dataclass(frozen=True)
class Variance:
    layers: Layers
    shares: Mapping[str, np.ndarray]  # (time,): a derived quantity's deviation over its size

    @torch.inference_mode()
    def of_fields(self, cues: Cues) -> Noise:
        layers = {name: layer.to(cues.sizes.device) for name, layer in self.layers.items()}
        parts = [
            torch.stack(bias_and_deviation(layers, cues.channels(chosen)))
            for chosen in torch.arange(len(cues.sizes), device=cues.sizes.device).split(CHUNK)
        ]
        bias, deviation = map(cues.as_fields, torch.cat(parts, dim=1) * cues.sizes)
        return {name: (bias[name], deviation[name]) for name in bias}

    def of_series(self, name: str, mean: np.ndarray) -> np.ndarray:
        return np.asarray(self.shares[name] * series_size(mean))


def series_size(series: np.ndarray) -> np.ndarray:
    """What the errors of a derived quantity (..., time) are in proportion to."""
    return np.asarray(np.abs(series) + 0.1 * np.abs(series).max(axis=-1, keepdims=True) + 1e-3)


def first_layers(channels: int, typical: Tensor, generator: torch.Generator) -> dict[str, Tensor]:
    """They predict about no bias, and each field's `typical` error."""
    layers = {}
    widths = (channels, *[WIDTH] * (DEPTH - 1), 2 * len(typical))
    for i, (before, after) in enumerate(pairwise(widths)):
        layers[f"weight{i}"] = torch.randn(after, before, generator=generator) / (3 * before) ** 0.5
        layers[f"bias{i}"] = torch.zeros(after)
    layers[f"bias{DEPTH - 1}"][len(typical) :] = typical.log().clamp(*LOG_RANGE)
    return layers


def bias_and_deviation(layers: Layers, channels: Tensor) -> tuple[Tensor, Tensor]:
    """Each (value, field), in units of the cues' sizes."""
    x = channels
    for i in range(DEPTH):
        x = F.linear(F.silu(x) if i else x, layers[f"weight{i}"], layers[f"bias{i}"])
    shift, logarithm = x.chunk(2, dim=-1)
    deviation = logarithm.clamp(*LOG_RANGE).exp()
    return shift * deviation.detach(), deviation
