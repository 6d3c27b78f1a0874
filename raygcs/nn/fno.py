"""FNO and U-FNO (Tables 6 and 7 of the comparative study), for any grid.

    v ← relu(K v + W v + U v),  K spectral, W pointwise, U a U-Net in a U-FNO's last three layers

The published networks pad every axis by 8 cells and compute on the whole box. With `exact` so
do these. Otherwise the Fourier period is the same, but cells that a case does not have are held
at zero and never computed.
"""

import numpy as np
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.config import NetworkConfig
from raygcs.nn.inputs import Inputs, Rows, drop_channels, spread
from raygcs.nn.spectral import SpectralConv
from raygcs.nn.unet_branch import HALVES, UNetBranch

LAYERS, PLAIN_LAYERS, PADDING = 6, 3, 8


class FNO(nn.Module):
    """`shape` is the grid's cell counts, then the number of times."""

    def __init__(
        self, config: NetworkConfig, shape: tuple[int, ...], channels: tuple[int, int], outputs: int
    ) -> None:
        super().__init__()
        self.config, self.channels, width = config, channels, config.width
        vertical, lateral, time = config.modes
        modes = (vertical, *[lateral] * (len(shape) - 2), time)
        periods = [size + PADDING for size in shape]
        branched = LAYERS - PLAIN_LAYERS if config.model == "ufno" else 0

        self.lift = nn.Linear(sum(channels), width)
        self.spectral = nn.ModuleList(SpectralConv(width, modes, periods) for _ in range(LAYERS))
        self.local = nn.ModuleList(nn.Linear(width, width) for _ in range(LAYERS))
        self.branches = nn.ModuleList(UNetBranch(len(shape), width) for _ in range(branched))
        self.hidden = nn.Linear(width, config.head_width)
        self.out = nn.Linear(config.head_width, outputs)
        for layer in (*self.local, self.hidden):
            # torch's default shrinks the signal at each of the six layers, and learning is slower.
            nn.init.orthogonal_(layer.weight, gain=2**0.5)
            nn.init.zeros_(layer.bias)
        self.noise_shape = (LAYERS - PLAIN_LAYERS, len(HALVES) if branched else 1, width)

    @property
    def parameter_count(self) -> int:
        """A complex weight counts as one, as in the published tables."""
        imaginary = sum(p.numel() for p in self.spectral.parameters()) // 2
        return sum(p.numel() for p in self.parameters()) - imaginary

    def forward(self, inputs: Inputs, noise: Tensor | None = None) -> Tensor:
        """(row, *space, time, output). `noise` is uniform, (case, *noise_shape), for dropout."""
        return self.finish(self.begin(inputs), inputs.rows, noise)

    def begin(self, inputs: Inputs) -> Tensor:
        """The layers before any dropout, which all Monte Carlo samples of a case share."""
        x, rows = self._lifted(inputs), self._computed(inputs.rows)
        for layer in range(PLAIN_LAYERS):
            x = self._activated(layer, x, self.spectral[layer](x, rows))
        return x

    def finish(self, x: Tensor, given: Rows, noise: Tensor | None) -> Tensor:
        rows, rate = self._computed(given), self.config.dropout
        for i, layer in enumerate(range(PLAIN_LAYERS, LAYERS)):
            keep = (noise[:, i] >= rate) / (1 - rate) if noise is not None and rate else None
            spectral = self.spectral[layer](x, rows)
            if self.branches:
                x = self._activated(layer, x, spectral, self.branches[i](x, rows, keep))
            else:
                x = self._activated(layer, x, drop_channels(spectral, rows, keep))
        if self.config.exact:
            x = x[:, *[slice(-PADDING)] * (x.ndim - 2)][given.placed(rows.starts)]
        return self.out(self.hidden(x.flatten(0, -2)).relu_()).view(*x.shape[:-1], -1)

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
