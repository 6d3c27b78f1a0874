"""The Temporal CNN (Table 3 of the comparative study), for any grid.

An encoder, a residual trunk and a decoder, with no skip connections. Time is one more axis.
"""

from typing import Any, ClassVar

from torch import Tensor, nn

from raygcs.nn.blocks import WHOLE_GRID, Normed, ResidualTrunk
from raygcs.nn.convolution import Conv, HalvingConv, UpsampledConv
from raygcs.nn.inputs import Inputs, Rows, drop_channels
from raygcs.nn.network import Network

RESIDUAL_BLOCKS = 8
# For each level, the channels after its two layers, in units of `width`.
ENCODER = ((1, 2), (4, 4), (8, 8))
DECODER = ((8, 8), (4, 4), (2, 1))


class TemporalCNN(Network):
    TITLE = "Temporal CNN"
    DEFAULTS: ClassVar[dict[str, Any]] = {"width": 8} | WHOLE_GRID
    PAPER: ClassVar[dict[str, Any]] = {"width": 32, "epochs": 750, "cycles": 4}

    def build(self) -> None:
        axes, channels = len(self.shape), sum(self.channels)

        def level(convs: tuple[Any, Any], factors: tuple[int, int]) -> nn.ModuleList:
            nonlocal channels
            layers = nn.ModuleList()
            for conv, factor in zip(convs, factors, strict=True):
                c_in, channels = channels, factor * self.config.width
                layers.append(Normed(conv(axes, c_in, channels), channels))
            return layers

        self.encoder: Any = nn.ModuleList(level((HalvingConv, Conv), pair) for pair in ENCODER)
        self.trunk = ResidualTrunk(axes, channels, RESIDUAL_BLOCKS, bias=False)
        self.noise_shape = (RESIDUAL_BLOCKS + len(DECODER), channels)
        self.decoder: Any = nn.ModuleList(level((Conv, UpsampledConv), pair) for pair in DECODER)
        self.out = Conv(axes, channels, self.outputs, bias=True)

    def begin(self, inputs: Inputs) -> list[Tensor]:
        x, rows = inputs.dense(), inputs.rows
        for halving, same in self.encoder:
            x, rows = same(halving(x, rows), rows.halved), rows.halved
        return [x]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        levels = [rows, rows.halved, rows.halved.halved]
        x = self.trunk(begun.pop(), levels[-1].halved, keep)
        for (same, upsampled), level in zip(self.decoder, (2, 1, 0), strict=True):
            fine, sizes = levels[level], [-(-size // 2**level) for size in self.shape[1:]]
            x = drop_channels(same(x, fine.halved), fine.halved, keep, site=-1 - level)
            x = upsampled(x, fine, sizes)
        return self.out(x, rows)


NETWORK = TemporalCNN
