"""One setting, trained and scored on each fold in turn."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch

from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.order import Reader
from raygcs.training.runtime import Recording, Report
from raygcs.training.task import Task


def cross_validate(
    folds: Sequence[Task], config: Config, device: torch.device, read: Reader
) -> Iterator[Report]:
    """After each fold, the mean scores of the folds so far. Its step counts their budgets."""
    assert config.steps
    scores, seconds = [], 0.0
    for done, fold in enumerate(folds, 1):
        runtime, watched = Recording(device), config.plateau or config.patience
        surrogate = fit(
            fold.with_config(config), runtime, read, None if watched else [config.steps]
        )
        scores.append(surrogate.card.scores["validation"])
        seconds += runtime.reports[-1].metrics["seconds"]
        means = {f"validation_{k}": float(np.mean([each[k] for each in scores])) for k in scores[0]}
        metrics = means | {"folds": done, "seconds": seconds}
        yield Report(step=done * config.steps, progress=done / len(folds), metrics=metrics)
