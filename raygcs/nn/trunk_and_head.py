"""Networks whose trunk runs over space once for a case, with a light head for each cell and time.

For every cell the trunk gives the scales and shifts of the head's two layers. The head sees one
time's channels, so it answers for any time.
"""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.convolution import Conv
from raygcs.nn.inputs import Inputs, Rows, drop_channels
from raygcs.nn.network import Network

CACHED = 2**17  # numbers in a layer of the head that stay in a CPU's cache


class TrunkAndHead(Network):
    ANY_TIME = True
    out: nn.Linear

    def build_head(self, trunk_width: int) -> None:
        head = self.config.head_width
        self.modulation = nn.Linear(trunk_width, 3 * head)
        self.first = nn.Linear(self.channels[1], head)
        self.second = nn.Linear(head, head)
        self.out = nn.Linear(head, self.outputs)

    def timed(self, inputs: Inputs) -> Tensor:
        """(row, *space, time, channel): the head's first layer."""
        return self.first(inputs.time).expand(*inputs.static.shape[:-1], -1, -1)

    def head(self, found: Tensor, timed: Tensor, out: nn.Linear) -> Tensor:
        """(row, *space, time, output), from the trunk's (row, *space, channel)."""
        found = F.rms_norm(found, found.shape[-1:], eps=1.0)
        if torch.is_grad_enabled() or found.is_cuda:
            output = self._listed(found, timed, out)
        else:
            cells = max(1, CACHED // timed.shape[-2:].numel())
            parts = found.flatten(0, -2).split(cells), timed.flatten(0, -3).split(cells)
            output = torch.cat([self._listed(*part, out) for part in zip(*parts, strict=True)], 1)
        return output.T.view(*timed.shape[:-1], -1)

    def _listed(self, found: Tensor, timed: Tensor, out: nn.Linear) -> Tensor:
        """(output, value): with so few outputs, the product is three times as fast this way."""
        shift, scale, late_shift = self.modulation(found).unsqueeze(-2).chunk(3, dim=-1)
        in_place = not torch.is_grad_enabled()
        x = F.silu(torch.addcmul(shift, timed, 1 + scale), in_place)
        late_shift = late_shift + self.second.bias  # once for a cell, not for each of its times
        x = F.silu(F.linear(x, self.second.weight).add_(late_shift), in_place)
        return torch.addmm(out.bias[:, None], out.weight, x.flatten(0, -2).T)


class Block(nn.Module):
    """A trunk's residual convolution, with dropout."""

    def __init__(self, axes: int, width: int) -> None:
        super().__init__()
        self.conv, self.mix = Conv(axes, width, width, bias=True), nn.Linear(width, width)

    def forward(self, x: Tensor, rows: Rows, keep: Tensor | None, site: int) -> Tensor:
        return x + self.mix(drop_channels(F.silu(self.conv(x, rows)), rows, keep, site))
