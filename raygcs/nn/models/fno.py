"""The Fourier neural operator (Table 6 of the comparative study), for any grid.

    v ← relu(K v + W v),  K spectral, W pointwise

The published network pads every axis by 8 cells and computes on the whole box. With `exact` so
does this. Otherwise the Fourier period is the same, but cells that a case does not have are held
at zero and never computed.
"""

import math
from typing import Any, ClassVar

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.inputs import Inputs, Rows, drop_channels, spread
from raygcs.nn.network import Network
from raygcs.nn.spectral import SpectralConv

PLAIN_LAYERS, LATE_LAYERS, PADDING = 3, 3, 8


class FNO(Network):
    TITLE = "FNO"
    PAPER: ClassVar[dict[str, Any]] = {
        "width": 36,
        "modes": 10,
        "head_width": 128,
        "epochs": 350,
        "cycles": 3,  # of 50, 100 and 200 epochs
    }

    def build(self) -> None:
        width, layers = self.config.width, range(PLAIN_LAYERS + LATE_LAYERS)
        vertical, lateral, time = self.config.modes
        across = len(self.shape) - 2  # a box's two axes share them, or the weights fill gigabytes
        modes = (vertical, *[math.ceil(lateral / across)] * across, time)
        periods = [size + PADDING for size in self.shape]

        self.lift = nn.Linear(sum(self.channels), width)
        self.spectral = nn.ModuleList(SpectralConv(width, modes, periods) for _ in layers)
        self.local = nn.ModuleList(nn.Linear(width, width) for _ in layers)
        self.hidden = nn.Linear(width, self.config.head_width)
        self.out = nn.Linear(self.config.head_width, self.outputs)
        for layer in (*self.local, self.hidden):
            # torch's default shrinks the signal at each of the six layers, and learning is slower.
            nn.init.orthogonal_(layer.weight, gain=2**0.5)
            nn.init.zeros_(layer.bias)
        self.noise_shape = (LATE_LAYERS, 1, width)

    @property
    def parameter_count(self) -> int:
        """A complex weight counts as one, as in the published tables."""
        return super().parameter_count - sum(p.numel() for p in self.spectral.parameters()) // 2

    def begin(self, inputs: Inputs) -> list[Tensor]:
        x, rows = self._lifted(inputs), self._computed(inputs.rows)
        for layer in range(PLAIN_LAYERS):
            x = self._activated(layer, x, self.spectral[layer](x, rows))
        return [x]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        x, computed = begun.pop(), self._computed(rows)
        for i, layer in enumerate(range(PLAIN_LAYERS, PLAIN_LAYERS + LATE_LAYERS)):
            spectral, kept = self.spectral[layer](x, computed), None if keep is None else keep[:, i]
            x = self._activated(layer, x, *self.late_terms(i, x, spectral, computed, kept))
        if self.config.exact:
            x = x[:, *[slice(-PADDING)] * (x.ndim - 2)][rows.placed(computed.starts)]
        return self.out(self.hidden(x.flatten(0, -2)).relu_()).view(*x.shape[:-1], -1)

    def late_terms(
        self, late: int, x: Tensor, spectral: Tensor, rows: Rows, keep: Tensor | None
    ) -> list[Tensor]:
        """What one of the last layers adds to its pointwise term."""
        return [drop_channels(spectral, rows, keep, site=0)]

    def _computed(self, rows: Rows) -> Rows:
        if not self.config.exact:
            return rows
        return Rows([count + PADDING for count in rows.counts], rows.device)

    def _lifted(self, inputs: Inputs) -> Tensor:
        """Being linear, it lifts space and time apart, and the dense input is never built."""
        of_space, of_time = self.lift.weight.split(list(self.channels), dim=1)
        x = F.linear(inputs.static, of_space, self.lift.bias).unsqueeze(-2)
        x = x + F.linear(inputs.time, of_time)
        if not self.config.exact:
            return x
        for axis in range(1, x.ndim - 1):
            repeated_edge = np.arange(x.shape[axis] + PADDING).clip(max=x.shape[axis] - 1)
            x = x.index_select(axis, inputs.rows.tensor(repeated_edge))
        padded = self._computed(inputs.rows)
        return spread(x, inputs.rows.placed(padded.starts), padded.total)

    def _activated(self, layer: int, x: Tensor, *terms: Tensor) -> Tensor:
        total = self.local[layer](x.flatten(0, -2))
        for term in terms:
            total += term.flatten(0, -2)
        return total.relu_().view(x.shape)


NETWORK = FNO
