"""PlumeNet: a trunk over space that runs once for a case, and a light head for each cell and time.

The trunk is a residual U-Net on the channels that do not change. For every cell it gives the scales
and shifts of the head's two layers. The head sees one time's channels, so it answers for any time.
"""

from itertools import pairwise
from typing import Any, ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.convolution import Conv
from raygcs.nn.inputs import Inputs, Rows, drop_channels
from raygcs.nn.network import Network
from raygcs.nn.resampling import PatchConv, TransposedPatchConv

WIDTHS = (2, 3, 4)  # of the levels, in halves of `width`
CACHED = 2**17  # numbers in a layer of the head that stay in a CPU's cache


class PlumeNet(Network):
    TITLE = "PlumeNet"
    DEFAULTS: ClassVar[dict[str, Any]] = {"learning_rate": 5e-3, "loss_units": "physical"}
    ANY_TIME = True
    out: nn.Linear

    def build(self) -> None:
        axes, head = len(self.shape) - 1, self.config.head_width
        widths = [max(1, self.config.width * halves // 2) for halves in WIDTHS]
        self.lift = nn.Linear(self.channels[0], widths[0])
        self.encoder = nn.ModuleList(Block(axes, width) for width in widths)
        self.down = nn.ModuleList(PatchConv(axes, a, b) for a, b in pairwise(widths))
        self.up = nn.ModuleList(TransposedPatchConv(axes, b, a) for a, b in pairwise(widths))
        self.decoder = nn.ModuleList(Block(axes, width) for width in widths[:-1])
        self.modulation = nn.Linear(widths[0], 3 * head)
        self.first = nn.Linear(self.channels[1], head)
        self.second = nn.Linear(head, head)
        self.out = nn.Linear(head, self.outputs)
        self.noise_shape = (2 * len(widths) - 1, widths[-1])

    def begin(self, inputs: Inputs) -> list[Tensor]:
        timed = self.first(inputs.time).expand(*inputs.static.shape[:-1], -1, -1)
        return [self.lift(inputs.static), timed]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        lifted, timed = begun
        found = self._trunk(lifted, rows, keep)
        found = F.rms_norm(found, found.shape[-1:], eps=1.0)
        if torch.is_grad_enabled() or found.is_cuda:
            output = self._head(found, timed)
        else:
            cells = max(1, CACHED // timed.shape[-2:].numel())
            parts = found.flatten(0, -2).split(cells), timed.flatten(0, -3).split(cells)
            output = torch.cat(list(map(self._head, *parts)), dim=1)
        return output.T.view(*timed.shape[:-1], -1)

    def _head(self, found: Tensor, timed: Tensor) -> Tensor:
        """(output, value): with so few outputs, the product is three times as fast this way."""
        shift, scale, late_shift = self.modulation(found).unsqueeze(-2).chunk(3, dim=-1)
        in_place = not torch.is_grad_enabled()
        x = F.silu(torch.addcmul(shift, timed, 1 + scale), in_place)
        late_shift = late_shift + self.second.bias  # once for a cell, not for each of its times
        x = F.silu(F.linear(x, self.second.weight).add_(late_shift), in_place)
        return torch.addmm(self.out.bias[:, None], self.out.weight, x.flatten(0, -2).T)

    def _trunk(self, x: Tensor, rows: Rows, keep: Tensor | None) -> Tensor:
        skips = []
        for level, down in enumerate(self.down):
            x = self.encoder[level](x, rows, keep, level)
            skips.append((x, rows))
            x, rows = down(x, rows), rows.paired
        x = self.encoder[-1](x, rows, keep, len(skips))
        for level, (skip, fine) in reversed(list(enumerate(skips))):
            x, rows = skip + self.up[level](x, rows, fine, like=skip), fine
            x = self.decoder[level](x, rows, keep, -1 - level)
        return x


class Block(nn.Module):
    def __init__(self, axes: int, width: int) -> None:
        super().__init__()
        self.conv, self.mix = Conv(axes, width, width, bias=True), nn.Linear(width, width)

    def forward(self, x: Tensor, rows: Rows, keep: Tensor | None, site: int) -> Tensor:
        return x + self.mix(drop_channels(F.silu(self.conv(x, rows)), rows, keep, site))


NETWORK = PlumeNet
