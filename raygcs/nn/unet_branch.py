"""The U-Net inside a U-FNO's last three layers (Table 8 of the comparative study)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.batch_norm import BatchNorm
from raygcs.nn.convolution import Conv, DoublingConv, HalvingConv
from raygcs.nn.inputs import Rows, drop_channels

LEAK = 0.1
HALVES = (True, True, False, True, False)  # for each encoder layer; dropout follows every one


class UNetBranch(nn.Module):
    def __init__(self, axes: int, width: int) -> None:
        super().__init__()
        self.encoder = nn.ModuleList(
            HalvingConv(axes, width, width) if halves else Conv(axes, width, width, bias=False)
            for halves in HALVES
        )
        self.norms = nn.ModuleList(BatchNorm(width) for _ in HALVES)
        self.decoder = nn.ModuleList(DoublingConv(axes, n * width, width) for n in (1, 2, 2))
        self.out = Conv(axes, 2 * width, width)

    def forward(self, x: Tensor, rows: Rows, keep: Tensor | None) -> Tensor:
        """`keep` is (case, encoder layer, channel)."""
        skips = []
        for i, (conv, norm) in enumerate(zip(self.encoder, self.norms, strict=True)):
            if HALVES[i]:
                skips.append((x, rows))
            x = F.leaky_relu(norm(conv(x, rows)), LEAK)
            rows = rows.halved if HALVES[i] else rows
            x = drop_channels(x, rows, None if keep is None else keep[:, i])
        for conv, (skip, rows) in zip(self.decoder, reversed(skips), strict=True):
            x = torch.cat([skip, F.leaky_relu_(conv(x, rows, like=skip), LEAK)], dim=-1)
        return self.out(x, rows)
