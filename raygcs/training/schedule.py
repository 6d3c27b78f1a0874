"""Cosine annealing with warm restarts, stretched to whatever the budget is."""

import math

from raygcs.training.config import Config

LEAST_RATE = 1e-6


def learning_rate(config: Config, progress: float) -> float:
    """At `progress` from 0 to 1. Each cycle is twice as long as the one before."""
    position = 1 + min(progress, 1 - 1e-9) * (2**config.cycles - 1)
    phase = position / 2 ** math.floor(math.log2(position) + 1e-12) - 1
    least = min(LEAST_RATE, config.learning_rate)
    rate = least + (config.learning_rate - least) * (1 + math.cos(math.pi * phase)) / 2
    return max(least, rate * progress / config.warmup) if progress < config.warmup else rate
