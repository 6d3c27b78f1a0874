"""The dimension-adaptive paper's perceptron (section 3.3.2): parameters and time to fields."""

import math
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from raygcs.nn.batch_norm import BatchNorm
from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.network import ADAPTIVE_PAPER, Network

HALF_DROPOUT_AT = 3  # the layer; so 0.3 falls to 0.25, 0.2 and 0.15


class MLP(Network):
    TITLE = "MLP"
    PAPER: ClassVar[dict[str, Any]] = ADAPTIVE_PAPER | {"dropout": 0.3, "weight_decay": 1e-3}
    NEEDS = "parameters"

    def build(self) -> None:
        widths = (sum(self.channels), *self.config.layers)
        self.hidden = nn.ModuleList(
            nn.Sequential(nn.Linear(a, b, bias=False), BatchNorm(b), nn.ReLU())
            for a, b in pairwise(widths)
        )
        self.out = nn.Linear(widths[-1], math.prod(self.shape[:-1]) * self.outputs)
        self.noise_shape = (len(self.hidden), max(self.config.layers))

    def begin(self, inputs: Inputs) -> list[Tensor]:
        return [self.hidden[0](inputs.conditions)]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        (x,), (depth, *across, times) = begun, self.shape
        for i, layer in enumerate(self.hidden):
            x = layer(x) if i else x
            if keep is not None:
                x = x * keep[:, i, None, : x.shape[-1]]
        fields = self.out(x).view(len(rows), times, depth, *across, -1).movedim(1, -2)
        return fields.flatten(0, 1)[rows.placed(depth * np.arange(len(rows)))]

    def kept(self, noise: Tensor | None) -> Tensor | None:
        if noise is None or not self.config.dropout:
            return None
        layer = torch.arange(len(self.hidden), device=noise.device).clamp(max=HALF_DROPOUT_AT)
        rates = self.config.dropout * (1 - layer[:, None] / (2 * HALF_DROPOUT_AT))
        return (noise >= rates) / (1 - rates)


NETWORK = MLP
