"""PlumeNet: a residual U-Net on the channels that do not change, and a head for any time."""

from itertools import pairwise
from typing import Any, ClassVar

from torch import Tensor, nn

from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.resampling import PatchConv, TransposedPatchConv
from raygcs.nn.trunk_and_head import Block, TrunkAndHead

WIDTHS = (2, 3, 4)  # of the levels, in halves of `width`


class PlumeNet(TrunkAndHead):
    TITLE = "PlumeNet"
    DEFAULTS: ClassVar[dict[str, Any]] = {"learning_rate": 5e-3, "loss_units": "physical"}

    def build(self) -> None:
        axes = len(self.shape) - 1
        widths = [max(1, self.config.width * halves // 2) for halves in WIDTHS]
        self.lift = nn.Linear(self.channels[0], widths[0])
        self.encoder = nn.ModuleList(Block(axes, width) for width in widths)
        self.down = nn.ModuleList(PatchConv(axes, a, b) for a, b in pairwise(widths))
        self.up = nn.ModuleList(TransposedPatchConv(axes, b, a) for a, b in pairwise(widths))
        self.decoder = nn.ModuleList(Block(axes, width) for width in widths[:-1])
        self.build_head(widths[0])
        self.noise_shape = (2 * len(widths) - 1, widths[-1])

    def begin(self, inputs: Inputs) -> list[Tensor]:
        return [self.lift(inputs.static), self.timed(inputs)]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        (x, timed), skips = begun, []
        for level, down in enumerate(self.down):
            x = self.encoder[level](x, rows, keep, level)
            skips.append((x, rows))
            x, rows = down(x, rows), rows.paired
        x = self.encoder[-1](x, rows, keep, len(skips))
        for level, (skip, fine) in reversed(list(enumerate(skips))):
            x, rows = skip + self.up[level](x, rows, fine, like=skip), fine
            x = self.decoder[level](x, rows, keep, -1 - level)
        return self.head(x, timed, self.out)


NETWORK = PlumeNet
