"""The dimension-adaptive network (section 3.3.5 of the paper of that name).

    section → 2D encoder ↘               ↗ 2D decoder → section
                           shared latent
    box     → 3D encoder ↗               ↘ 3D decoder → box

A route that changes sides passes the expansion or the reduction. Sections come as boxes one cell
wide in y, and time enters in the head, which both sides share.
"""

from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.convolution import Conv
from raygcs.nn.inputs import Inputs, Rows
from raygcs.nn.network import ADAPTIVE_PAPER
from raygcs.nn.resampling import PatchConv, TransposedPatchConv
from raygcs.nn.trunk_and_head import Block, TrunkAndHead

WIDTHS = (1, 2, 4, 8)  # of the three levels and of the latent space, in units of `width`
LEVELS = len(WIDTHS) - 1
Y = 1  # the axis that a section lacks

Skips = list[tuple[Tensor, Rows]]


class Routes(NamedTuple):
    own: Tensor  # as `forward` gives it
    crossed: Tensor  # (row, y, x, time, target): the other geometry's scaled fields
    latent: Tensor  # (case, channel)


class DimAdaptive(TrunkAndHead):
    TITLE = "Dimension-adaptive network"
    DEFAULTS: ClassVar[dict[str, Any]] = {
        "bayes": True,
        "likelihood": True,
        "lambda_sections": 1.0,
        "lambda_crossing": 0.5,
        "lambda_contrastive": 0.5,
        "lambda_projection": 0.5,
        "lambda_physics": 0.8,
    }
    PAPER: ClassVar[dict[str, Any]] = ADAPTIVE_PAPER | {
        "width": 32,
        "dropout": 0.2,
        "curriculum": 20,
        "pretraining": 0.2,
        "frozen": ["flat"],
        "layer_decay": 0.8,
    }
    NEEDS = "pairs"

    def build(self) -> None:
        widths = [self.config.width * share for share in WIDTHS]
        self.flat = Side(2, self.channels[0], widths)
        if self._is_box:
            self.solid = Side(3, self.channels[0], widths)
            self.expansion = Expansion(widths[-1], widths[1], max(1, self.shape[Y] >> LEVELS))
            self.reduction = Reduction(widths[-1], widths[1])
            self.crossed_out = nn.Linear(self.config.head_width, len(self.config.targets))
        self.shared = nn.Linear(widths[-1], widths[-1])
        self.build_head(widths[0])
        self.noise_shape = (2 * LEVELS, widths[-2])

    def begin(self, inputs: Inputs) -> list[Tensor]:
        return [inputs.static, self.timed(inputs)]

    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        static, timed = begun
        side, latent, skips = self._encoded(static, rows, keep)
        return self._answer(side.decoded(latent, skips, keep), timed, self.out)

    def forward(self, inputs: Inputs, noise: Tensor | None = None, routes: bool = False) -> Any:
        """With `routes` it gives `Routes`, if it was built for boxes."""
        return self._routes(inputs, noise) if routes else super().forward(inputs, noise)

    def _routes(self, inputs: Inputs, noise: Tensor | None) -> Routes:
        keep, timed = self.kept(noise), self.timed(inputs)
        side, latent, skips = self._encoded(inputs.static, inputs.rows, keep)
        own, rows = side.decoded(latent, skips, keep), skips[-1][1].paired
        if side is self.flat:
            skips = [(_widened(x, self.shape[Y] >> i), at) for i, (x, at) in enumerate(skips)]
            crossed = self.solid.decoded(self.expansion(latent, rows), skips, keep)
            other_timed = timed.expand(-1, self.shape[Y], -1, -1, -1)
        else:
            skips = [(x.mean(dim=Y), at) for x, at in skips]
            crossed = self.flat.decoded(self.reduction(latent, rows), skips, keep)
            other_timed = timed.mean(dim=Y, keepdim=True)
        return Routes(
            self._answer(own, timed, self.out),
            self._answer(crossed, other_timed, self.crossed_out),
            F.normalize(rows.over_rows(latent.float().flatten(1, -2).sum(dim=1)), dim=-1),
        )

    @property
    def _is_box(self) -> bool:
        return len(self.shape) == 4

    def _encoded(self, x: Tensor, rows: Rows, keep: Tensor | None) -> tuple[Side, Tensor, Skips]:
        side = self.solid if self._is_box and x.shape[Y] > 1 else self.flat
        latent, skips = side.encoded(x.flatten(1, -2) if side is self.flat else x, rows, keep)
        return side, self.shared(F.silu(latent)), skips

    def _answer(self, found: Tensor, timed: Tensor, out: nn.Linear) -> Tensor:
        return self.head(found.reshape(*timed.shape[:-2], -1), timed, out)


class Side(nn.Module):
    """An encoder, and the decoder that mirrors it, for one number of axes."""

    def __init__(self, axes: int, channels: int, widths: list[int]) -> None:
        super().__init__()
        self.lift = nn.Linear(channels, widths[0])
        self.encoder = nn.ModuleList(Block(axes, width) for width in widths[:-1])
        self.down = nn.ModuleList(PatchConv(axes, a, b) for a, b in pairwise(widths))
        self.up = nn.ModuleList(TransposedPatchConv(axes, b, a) for a, b in pairwise(widths))
        self.attention = nn.ModuleList(Conv(axes, width, 1, bias=True) for width in widths[:-1])
        self.decoder = nn.ModuleList(Block(axes, width) for width in widths[:-1])

    def encoded(self, x: Tensor, rows: Rows, keep: Tensor | None) -> tuple[Tensor, Skips]:
        x, skips = self.lift(x), []
        for level, down in enumerate(self.down):
            x = self.encoder[level](x, rows, keep, level)
            skips.append((x, rows))
            x, rows = down(x, rows), rows.paired
        return x, skips

    def decoded(self, x: Tensor, skips: Skips, keep: Tensor | None) -> Tensor:
        for level, (skip, rows) in reversed(list(enumerate(skips))):
            x = self.up[level](x, rows.paired, rows, like=skip)
            weight = 2 * self.attention[level](F.silu(x + skip), rows).sigmoid()  # of each cell
            x = self.decoder[level](x + weight * skip, rows, keep, -1 - level)
        return x


class Expansion(nn.Module):
    """A section's latent cells to a box's: a convolution along the new axis, and one in 3D."""

    def __init__(self, latent: int, inner: int, cells: int) -> None:
        super().__init__()
        self.narrow, self.widen = nn.Linear(latent, inner), nn.Linear(inner, latent)
        self.places = nn.Parameter(0.1 * torch.randn(inner, cells))
        self.along, self.refine = nn.Conv1d(inner, inner, 3, padding=1), Conv(3, inner, inner)

    def forward(self, latent: Tensor, rows: Rows) -> Tensor:
        lines = self.along(self.narrow(latent).flatten(0, 1).unsqueeze(-1) + self.places)
        x = F.silu(lines).unflatten(0, latent.shape[:2]).movedim(-1, Y)
        return latent.unsqueeze(Y) + self.widen(F.silu(self.refine(x, rows)))


class Reduction(nn.Module):
    """A box's latent cells to a section's: their mean across y, and a convolution in 2D."""

    def __init__(self, latent: int, inner: int) -> None:
        super().__init__()
        self.refine, self.widen = Conv(2, latent, inner), nn.Linear(inner, latent)

    def forward(self, latent: Tensor, rows: Rows) -> Tensor:
        pooled = latent.mean(dim=Y)
        return pooled + self.widen(F.silu(self.refine(pooled, rows)))


def _widened(x: Tensor, cells: int) -> Tensor:
    return x.unsqueeze(Y).expand(-1, max(1, cells), -1, -1)


NETWORK = DimAdaptive
