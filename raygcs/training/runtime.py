"""What the training loop needs from wherever it runs. This one is a single, silent process."""

import numpy as np
import torch
from torch import nn

from raygcs.evaluation import ERROR
from raygcs.records import Record
from raygcs.surrogate.surrogate import Surrogate

VALIDATION_ERROR = f"validation_{ERROR}"


class Report(Record):
    """The state of a run at one validation."""

    step: int
    progress: float
    metrics: dict[str, float]


class Runtime:
    rank, workers = 0, 1
    device: torch.device | None = None  # a GPU if there is one

    def distributed(self, objective: nn.Module, skips_weights: bool) -> nn.Module:
        """With gradients averaged over the workers. `skips_weights` if a step may not use all."""
        return objective

    def summed(self, values: np.ndarray) -> np.ndarray:
        """The sum over the workers."""
        return values

    def advance(self, progress: float) -> None:
        """Called after every step."""

    def report(self, report: Report, best: Surrogate | None) -> None:
        """`best` is the surrogate if it has never validated better, for a checkpoint."""


class Recording(Runtime):
    """One process that keeps its reports."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self.reports: list[Report] = []

    def report(self, report: Report, best: Surrogate | None) -> None:
        self.reports.append(report)
