"""The Fourier layer's convolution, as a truncated DFT in real matrix products.

    y = irfftn(W · rfftn(x)),  keeping frequencies −m ≤ k < m in space and 0 ≤ k < m in time

An FFT computes mostly frequencies that are then dropped. One small matrix per axis computes the
kept ones alone, reads only the cells that exist (the rest of the period counts as zero), and
needs no complex dtype, so it also runs in bfloat16 and under DDP.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor, nn

from raygcs.nn.inputs import Rows, spread


class SpectralConv(nn.Module):
    """`modes` and `periods` have an entry for each space axis, then one for time."""

    def __init__(self, width: int, modes: Sequence[int], periods: Sequence[int]) -> None:
        super().__init__()
        self.periods = tuple(periods)
        *space, time = (min(m, period // 2) for m, period in zip(modes, periods, strict=True))
        self.bands = (*((-m, m) for m in space), (0, time))
        counts = [high - low for low, high in self.bands]
        # (*frequencies, in, real and imaginary part, out)
        self.weight = nn.Parameter(torch.rand(*counts, width, 2, width) / width**2)

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        """(row, *space, time, channel) to the same."""
        cases, depth, width = len(rows), max(rows.counts), x.shape[-1]
        sizes = (depth, *x.shape[1:-1])
        (down, up), *across = (
            _transforms(axis, size, period, band, x.device)
            for axis, (size, period, band) in enumerate(
                zip(sizes, self.periods, self.bands, strict=True)
            )
        )
        slots = rows.placed(np.arange(cases) * depth)

        # Each product leaves the real and imaginary parts just before the next axis.
        y, lead = x, rows.total
        for forward, _ in across:
            y = _apply(forward, y.reshape(lead, forward.shape[1], -1))
            lead *= len(forward) // 2
        y = spread(y.view(rows.total, -1, 2, width).transpose(1, 2), slots, cases * depth)
        y = _apply(down, y.view(cases, 2 * depth, -1))

        y = self._mixed(y.view(cases, len(down) // 2, 2, -1, width))

        y = _apply(up, y.reshape(cases, len(down), -1))
        y = y.view(cases * depth, 2, -1, width).index_select(0, slots).transpose(1, 2)
        for _, inverse in reversed(across):
            lead //= inverse.shape[1] // 2
            y = _apply(inverse, y.reshape(lead, inverse.shape[1], -1))
        return y.view(x.shape)

    def _mixed(self, spectrum: Tensor) -> Tensor:
        """Each frequency's complex weight, on (case, z frequency, part, other frequencies, in)."""
        cases, vertical, _, others, width = spectrum.shape
        stacked = spectrum.permute(1, 3, 2, 0, 4).reshape(-1, 2 * cases, width)
        products = torch.bmm(stacked, self.weight.view(-1, width, 2 * width))
        real, imaginary = products.view(vertical, others, 2, cases, 2, width).unbind(2)
        (a, b), (c, d) = real.unbind(3), imaginary.unbind(3)
        return torch.stack([(a - d).permute(2, 0, 1, 3), (b + c).permute(2, 0, 1, 3)], dim=2)


def _apply(matrix: Tensor, x: Tensor) -> Tensor:
    # matmul would transpose and copy x to make one large product.
    return torch.bmm(matrix.expand(len(x), -1, -1), x)


@lru_cache(maxsize=512)
@torch.inference_mode(False)  # cached for training too
def _transforms(
    axis: int, size: int, period: int, band: tuple[int, int], device: torch.device
) -> tuple[Tensor, Tensor]:
    """The DFT along one axis, with a row for each (frequency, part), and its inverse.

    Axis 1 is transformed first and sees a real signal. Columns are (position, part) for axis 0,
    and (part, position) for later axes.
    """
    frequency = np.arange(*band)
    angle = 2 * math.pi * np.outer(frequency, np.arange(size)) / period
    cos, sin = np.cos(angle), np.sin(angle)
    blocks = np.array([[cos, sin], [-sin, cos]])[:, : 1 if axis == 1 else 2]
    order = (2, 0, 3, 1) if axis == 0 else (2, 0, 1, 3)
    forward = blocks.transpose(order).reshape(2 * len(frequency), -1)
    # Time keeps no negative frequencies, so each positive one stands for its conjugate too.
    copies = np.where((band[0] == 0) & (frequency > 0), 2, 1)
    inverse = forward.T * np.repeat(copies, 2) / period
    matrices = (torch.tensor(m, dtype=torch.float32).contiguous() for m in (forward, inverse))
    return next(matrices).to(device), next(matrices).to(device)
