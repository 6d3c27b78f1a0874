"""The weights that have validated best, and how long ago that was."""

import math

import numpy as np
from torch import Tensor

from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import Config


class Keeper:
    def __init__(self, surrogate: Surrogate, config: Config) -> None:
        self._surrogate, self._config = surrogate, config
        self._least, self._weights = math.inf, dict[str, Tensor]()
        self._waited = self.plateaus = 0  # validations since the best; how often the rate fell

    def consider(self, scores: dict[str, float]) -> bool:
        """Whether the surrogate, which has these validation scores now, has never done better."""
        config, network = self._config, self._surrogate.network
        if config.keep_best == "r2":
            shortfall = 1 - float(np.mean([scores[f"{name}_r2"] for name in config.targets]))
        else:
            shortfall = scores[config.keep_best]
        if shortfall < self._least:
            self._least, self._waited = shortfall, 0
            self._weights = {name: value.clone() for name, value in network.state_dict().items()}
            self._surrogate.record_scores("validation", scores)
            return True
        self._waited += 1
        self.plateaus += bool(config.plateau and not self._waited % config.plateau)
        return False

    @property
    def out_of_patience(self) -> bool:
        return self._waited == self._config.patience

    def restore(self) -> None:
        self._surrogate.network.load_state_dict(self._weights)
