"""U-FNO (Tables 7 and 8 of the comparative study): an FNO with a U-Net in its last three layers.

v ← relu(K v + W v + U v)
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.blocks import Normed
from raygcs.nn.convolution import Conv, DoublingConv, HalvingConv
from raygcs.nn.inputs import Rows, drop_channels
from raygcs.nn.models.fno import FNO, LATE_LAYERS

LEAK = 0.1
HALVES = (True, True, False, True, False)  # for each encoder layer; dropout follows every one


class UFNO(FNO):
    TITLE = "U-FNO"

    def build(self) -> None:
        super().build()
        axes, width = len(self.shape), self.config.width
        self.branches = nn.ModuleList(UNetBranch(axes, width) for _ in range(LATE_LAYERS))
        self.noise_shape = (LATE_LAYERS, len(HALVES), width)

    def late_terms(
        self, late: int, x: Tensor, spectral: Tensor, rows: Rows, keep: Tensor | None
    ) -> list[Tensor]:
        return [spectral, self.branches[late](x, rows, keep)]


class UNetBranch(nn.Module):
    def __init__(self, axes: int, width: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            Normed((HalvingConv if halves else Conv)(axes, width, width), width, LEAK)
            for halves in HALVES
        )
        self.decoder = nn.ModuleList(DoublingConv(axes, n * width, width) for n in (1, 2, 2))
        self.out = Conv(axes, 2 * width, width, bias=True)

    def forward(self, x: Tensor, rows: Rows, keep: Tensor | None) -> Tensor:
        skips = []
        for i, layer in enumerate(self.encoder):
            if HALVES[i]:
                skips.append((x, rows))
            x, rows = layer(x, rows), rows.halved if HALVES[i] else rows
            x = drop_channels(x, rows, keep, site=i)
        for conv, (skip, rows) in zip(self.decoder, reversed(skips), strict=True):
            x = torch.cat([skip, F.leaky_relu_(conv(x, rows, like=skip), LEAK)], dim=-1)
        return self.out(x, rows)


NETWORK = UFNO
