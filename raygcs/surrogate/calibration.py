"""What a surrogate has learnt of its own errors, and its file."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import load_file, save

from raygcs.files import staged
from raygcs.surrogate.variance import Variance


@dataclass(frozen=True)
class Calibration:
    variance: Variance | None = None
    multipliers: Mapping[str, np.ndarray] = field(default_factory=dict)  # (level, group)
    cases: int = 0  # the fewest behind any multiplier

    def __bool__(self) -> bool:
        return bool(self.variance or self.cases)

    def save(self, path: Path) -> None:
        groups = {"multipliers": self.multipliers, "cases": {"": np.array([self.cases])}}
        if self.variance:
            layers = {name: layer.numpy() for name, layer in self.variance.layers.items()}
            groups |= {"layers": layers, "shares": self.variance.shares}
        arrays = {f"{group}/{k}": v for group, named in groups.items() for k, v in named.items()}
        with staged(path) as draft:
            draft.write_bytes(save(arrays))

    @classmethod
    def load(cls, path: Path) -> Calibration:
        groups: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
        for key, array in load_file(path).items():
            group, _, name = key.partition("/")
            groups[group][name] = array
        layers = {name: torch.from_numpy(layer) for name, layer in groups["layers"].items()}
        variance = Variance(layers, groups["shares"]) if layers else None
        return cls(variance, groups["multipliers"], int(groups["cases"][""].item()))
