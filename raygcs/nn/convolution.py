"""Convolutions over stacked cases, as if each case stood alone between rows of zeros.

Torch convolves the axes after the first, with the rows as its batch. The kernel's taps along
the rows are carried as extra channels and moved between rows here. That keeps cases apart, and
allows one axis more than torch has.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from raygcs.nn.inputs import Rows
from raygcs.nn.resampling import take

CONVOLVE = {1: F.conv1d, 2: F.conv2d, 3: F.conv3d}
TRANSPOSED = {2: F.conv_transpose2d, 3: F.conv_transpose3d}


class Conv(nn.Module):
    """Kernel 3, padding 1, on (row, *space, time, channel); `axes` counts all but the channel."""

    def __init__(self, axes: int, c_in: int, c_out: int, bias: bool = False) -> None:
        super().__init__()
        self.weight = _uniform((3 * c_out, *[3] * (axes - 1), c_in), fan_in=c_in * 3**axes)
        self.bias = nn.Parameter(torch.zeros(c_out)) if bias else None

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        y = CONVOLVE[x.ndim - 2](x.movedim(-1, 1), self.weight.movedim(-1, 1), padding=1)
        return _Scatter.apply(y.movedim(1, -1), self.bias, _taps(rows, rows, 3), rows.total)


class HalvingConv(nn.Module):
    """Kernel 3, stride 2, padding 1, no bias. The result has `rows.halved`."""

    def __init__(self, axes: int, c_in: int, c_out: int) -> None:
        super().__init__()
        self.weight = _gathering_weight(axes, c_in, c_out)

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        x = _Gather.apply(x, _taps(rows, rows.halved, 3))
        y = CONVOLVE[x.ndim - 2](x.movedim(-1, 1), self.weight.movedim(-1, 1), stride=2, padding=1)
        return y.movedim(1, -1)


class UpsampledConv(nn.Module):
    """Nearest neighbours from `rows.halved` to `rows` and `sizes`; then kernel 3, reflected."""

    def __init__(self, axes: int, c_in: int, c_out: int) -> None:
        super().__init__()
        self.weight = _gathering_weight(axes, c_in, c_out)

    def forward(self, x: Tensor, rows: Rows, sizes: Sequence[int]) -> Tensor:
        for axis, size in enumerate(sizes, 1):
            x = take(x, axis, _reflected(np.arange(-1, size + 1), size) // 2, rows)
        counts = np.array(rows.counts)[rows.case_of]
        depths = _reflected(rows.depth_of + np.arange(-1, 2)[:, None], counts)
        taps = rows.halved.starts[rows.case_of] + depths // 2
        x = _Gather.apply(x, rows.tensor(taps.astype(np.int32)))
        return CONVOLVE[x.ndim - 2](x.movedim(-1, 1), self.weight.movedim(-1, 1)).movedim(1, -1)


class DoublingConv(nn.Module):
    """Transposed: kernel 4, stride 2, padding 1. From `rows.halved` to the size of `like`."""

    def __init__(self, axes: int, c_in: int, c_out: int) -> None:
        super().__init__()
        self.weight = _uniform((c_in, *[4] * (axes - 1), 4 * c_out), fan_in=c_out * 4**axes)
        self.bias = nn.Parameter(torch.zeros(c_out))

    def forward(self, x: Tensor, rows: Rows, like: Tensor) -> Tensor:
        y = TRANSPOSED[x.ndim - 2](
            x.movedim(-1, 1), self.weight.movedim(-1, 1), stride=2, padding=1
        )
        y = y.movedim(1, -1)[:, *(slice(size) for size in like.shape[1:-1])]
        return _Scatter.apply(y, self.bias, _taps(rows, rows.halved, 4), rows.total)


def _uniform(shape: tuple[int, ...], fan_in: int) -> nn.Parameter:
    return nn.Parameter(torch.empty(shape).uniform_(-1, 1) / math.sqrt(fan_in))


def _gathering_weight(axes: int, c_in: int, c_out: int) -> nn.Parameter:
    return _uniform((c_out, *[3] * (axes - 1), 3 * c_in), fan_in=c_in * 3**axes)


def _reflected(position: np.ndarray, size: np.ndarray | int) -> np.ndarray:
    """Positions up to one step outside an axis, mirrored about its end cells."""
    last = size - 1
    return (last - abs(last - abs(position))).clip(min=0)


@lru_cache(maxsize=32)
def _taps(fine: Rows, coarse: Rows, kernel: int) -> Tensor:
    """(tap, coarse row): the fine row under each tap, or `fine.total` if that is past its case."""
    stride = 1 if coarse is fine else 2
    depth = stride * coarse.depth_of + np.arange(kernel)[:, None] - 1
    inside = (depth >= 0) & (depth < np.array(fine.counts)[coarse.case_of])
    row = np.where(inside, fine.starts[coarse.case_of] + depth, fine.total)
    return fine.tensor(row.astype(np.int32))  # with int64, index_add_ goes element by element


def _gathered(x: Tensor, taps: Tensor) -> Tensor:
    padded = torch.cat([x, torch.zeros_like(x[:1])])
    return torch.cat([padded.index_select(0, tap) for tap in taps], dim=-1)


def _scattered(y: Tensor, taps: Tensor, length: int, start: Tensor | None = None) -> Tensor:
    x = y.new_empty(length + 1, *y.shape[1:-1], y.shape[-1] // len(taps))
    x[:] = 0 if start is None else start
    for tap, part in zip(taps, y.chunk(len(taps), dim=-1), strict=True):
        x.index_add_(0, tap, part)
    return x[:length]


# Each is the other's gradient. Autograd would keep a full-size copy for every tap.
class _Gather(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, taps: Tensor) -> Tensor:
        ctx.taps, ctx.length = taps, len(x)
        return _gathered(x, taps)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return _scattered(gradient, ctx.taps, ctx.length), None


class _Scatter(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, y: Tensor, bias: Tensor | None, taps: Tensor, length: int) -> Tensor:
        ctx.taps = taps
        return _scattered(y, taps, length, bias).detach()  # not a view, so it may change in place

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        bias = gradient.flatten(0, -2).sum(dim=0) if ctx.needs_input_grad[1] else None
        return _gathered(gradient, ctx.taps), bias, None, None
