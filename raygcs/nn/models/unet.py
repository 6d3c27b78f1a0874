"""The U-Net (Table 4 of the comparative study), for any grid. Time is one more axis."""

from itertools import accumulate, pairwise
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from raygcs.nn.blocks import WHOLE_GRID, Chain, Normed, ResidualTrunk
from raygcs.nn.convolution import Conv
from raygcs.nn.inputs import Inputs, Rows, drop_channels
from raygcs.nn.network import Network
from raygcs.nn.resampling import MaxPool, TransposedPatchConv

LEVELS, RESIDUAL_BLOCKS, LEAK = 4, 6, 0.01


class UNet(Network):
    TITLE = "U-Net"
    DEFAULTS: ClassVar[dict[str, Any]] = {"width": 8} | WHOLE_GRID
    PAPER: ClassVar[dict[str, Any]] = {"width": 16, "epochs": 750, "cycles": 4}
    HALVINGS = LEVELS

    def build(self) -> None:
        axes, widths = len(self.shape), [self.config.width * 2**i for i in range(LEVELS + 1)]
        self.first = self.double_conv(sum(self.channels), widths[0])
        self.down, self.encoder = nn.ModuleList(), nn.ModuleList()
        for level, (narrow, wide) in enumerate(pairwise(widths)):
            if level < self.HALVINGS:
                halving, narrow = self.halving(narrow, wide)
                self.down.append(halving)
            self.encoder.append(self.double_conv(narrow, wide))
        self.trunk = ResidualTrunk(axes, widths[-1], RESIDUAL_BLOCKS, bias=True)
        self.up = nn.ModuleList(TransposedPatchConv(axes, 2 * c, c) for c in widths[:-1])
        self.decoder = nn.ModuleList(self.double_conv(2 * c, c) for c in widths[:-1])
        self.out = nn.Linear(widths[0], self.outputs)
        self.noise_shape = (RESIDUAL_BLOCKS + LEVELS - 1, widths[-1])

    def halving(self, c_in: int, c_out: int) -> tuple[nn.Module, int]:
        """The layer on the way from `c_in` to `c_out` channels, and how many it gives."""
        return MaxPool(), c_in

    def double_conv(self, c_in: int, c_out: int) -> Chain:
        return Chain(Normed(Conv(len(self.shape), c, c_out), c_out, LEAK) for c in (c_in, c_out))

    def begin(self, inputs: Inputs) -> list[Tensor]:
        rows = self._levels(inputs.rows)
        found = [self.first(inputs.dense(), rows[0])]
        for level, stage in enumerate(self.encoder):
            x = self.down[level](found[-1], rows[level]) if level < self.HALVINGS else found[-1]
            found.append(stage(x, rows[level + 1]))
        return found

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        levels = self._levels(rows)
        x = self.trunk(begun.pop(), levels[-1], keep)
        for level in reversed(range(LEVELS)):
            skip, fine = begun.pop(), levels[level]
            x = self.up[level](x, levels[level + 1], fine, like=skip)
            x = self.decoder[level](torch.cat([x, skip], dim=-1), fine)
            if level:  # the finest level has too few channels to lose one
                x = drop_channels(x, fine, keep, site=-level)
        return self.out(x)

    def _levels(self, rows: Rows) -> list[Rows]:
        def below(above: Rows, level: int) -> Rows:
            return above.paired if level < self.HALVINGS else above

        return list(accumulate(range(LEVELS), below, initial=rows))


NETWORK = UNet
