"""The learning rate of each part of a network, as training goes on."""

import math
from collections.abc import Sequence

from raygcs.errors import InputError, unknown
from raygcs.training.config import Config

LEAST_RATE, PLATEAU_DECAY = 1e-6, 0.1


def learning_rate(config: Config, progress: float, plateaus: int = 0) -> float:
    """At `progress` from 0 to 1: cosine cycles, each twice as long as the one before, or a rate
    that falls at each plateau. Pre-training and what follows it each get the whole schedule."""
    if progress < config.pretraining:
        progress /= config.pretraining
    else:
        progress = (progress - config.pretraining) / (1 - config.pretraining)
    position = 1 + min(progress, 1 - 1e-9) * (2**config.cycles - 1)
    phase = position / 2 ** math.floor(math.log2(position) + 1e-12) - 1
    least = min(LEAST_RATE, config.learning_rate)
    share = PLATEAU_DECAY**plateaus if config.plateau else (1 + math.cos(math.pi * phase)) / 2
    rate = least + (config.learning_rate - least) * share
    return max(least, rate * progress / config.warmup) if progress < config.warmup else rate


def fine_tuning_shares(config: Config, parts: Sequence[str]) -> list[float]:
    """Of the rate, for each part, once pre-training is over. The last part has all of it."""
    for name in (name for name in config.frozen if name not in parts):
        raise InputError(f"frozen: {unknown('part', name, list(parts))}")
    return [
        0 if name in config.frozen else config.layer_decay ** (len(parts) - 1 - place)
        for place, name in enumerate(parts)
    ]
