"""The blocks that the convolutional networks share."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.batch_norm import BatchNorm
from raygcs.nn.convolution import Conv
from raygcs.nn.inputs import Rows, drop_channels

# For networks with a residual trunk. If rows are skipped, only the thickest cases have a second row
# there, the running batch statistics do not fit them, and their predictions can blow up.
WHOLE_GRID = {"exact": True}


class Normed(nn.Module):
    """A convolution, batch normalisation, and a ReLU of slope `leak` below zero."""

    def __init__(self, conv: nn.Module, channels: int, leak: float = 0) -> None:
        super().__init__()
        self.conv, self.norm, self.leak = conv, BatchNorm(channels), leak

    def forward(self, x: Tensor, *where: Any) -> Tensor:
        return F.leaky_relu(self.norm(self.conv(x, *where)), self.leak)


class Chain(nn.ModuleList):
    """Layers in turn, on the same rows."""

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        for layer in self:
            x = layer(x, rows)
        return x


class ResidualTrunk(nn.Module):
    """Blocks of x + norm(conv(relu(norm(conv(x))))), with dropout between the convolutions."""

    def __init__(self, axes: int, channels: int, blocks: int, bias: bool) -> None:
        super().__init__()
        self.first = nn.ModuleList(
            Normed(Conv(axes, channels, channels, bias), channels) for _ in range(blocks)
        )
        self.second = nn.ModuleList(Conv(axes, channels, channels, bias) for _ in range(blocks))
        self.norms = nn.ModuleList(BatchNorm(channels) for _ in range(blocks))

    def forward(self, x: Tensor, rows: Rows, keep: Tensor | None) -> Tensor:
        """Uses the first of `keep`'s sites, one for each block."""
        for i, first in enumerate(self.first):
            inner = drop_channels(first(x, rows), rows, keep, site=i)
            x = x + self.norms[i](self.second[i](inner, rows))
        return x
