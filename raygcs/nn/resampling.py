"""Between a grid and one half as fine, on stacked cases of any number of axes.

A patch is 2 cells along every axis. An odd last cell is left out, as torch's pooling does, but a
lone cell is its own patch, so that no axis ever vanishes.
"""

import numpy as np
from torch import Tensor, nn

from raygcs.nn.inputs import Rows


class MaxPool(nn.Module):
    """Kernel 2, stride 2. The result has `rows.paired`."""

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        return _patches(x, rows).amax(dim=-2)


class PatchConv(nn.Module):
    """Kernel 2, stride 2, no bias. The result has `rows.paired`."""

    def __init__(self, axes: int, c_in: int, c_out: int) -> None:
        super().__init__()
        self.mix = nn.Linear(2**axes * c_in, c_out, bias=False)

    def forward(self, x: Tensor, rows: Rows) -> Tensor:
        return self.mix(_patches(x, rows).flatten(-2))


class TransposedPatchConv(nn.Module):
    """Kernel 2, stride 2, and then nearest neighbours to the size of `like`, which has `fine`."""

    def __init__(self, axes: int, c_in: int, c_out: int) -> None:
        super().__init__()
        self.mix = nn.Linear(c_in, 2**axes * c_out, bias=False)
        self.bias = nn.Parameter(self.mix.weight.new_zeros(c_out))

    def forward(self, x: Tensor, rows: Rows, fine: Rows, like: Tensor) -> Tensor:
        axes, sizes = x.ndim - 1, x.shape[:-1]
        y = nn.functional.linear(x, self.mix.weight, self.bias.repeat(2**axes))
        interleaved = [i for axis in range(axes) for i in (axis, axes + axis)]
        y = y.view(*sizes, *[2] * axes, -1).permute(*interleaved, -1)
        y = y.reshape(*(2 * size for size in sizes), -1)

        doubled, wanted = 2 * np.array(rows.counts), np.array(fine.counts)
        depth = fine.depth_of * doubled[fine.case_of] // wanted[fine.case_of]
        y = take(y, 0, 2 * rows.starts[fine.case_of] + depth, rows)
        for axis, size in enumerate(like.shape[1:-1], 1):
            y = take(y, axis, np.arange(size) * y.shape[axis] // size, rows)
        return y


def take(x: Tensor, axis: int, positions: np.ndarray, rows: Rows) -> Tensor:
    """Those positions along an axis, with no copy if they are its first ones in order."""
    if np.array_equal(positions, np.arange(len(positions))):
        return x if len(positions) == x.shape[axis] else x.narrow(axis, 0, len(positions))
    return x.index_select(axis, rows.tensor(positions.astype(np.int32)))


def _patches(x: Tensor, rows: Rows) -> Tensor:
    """(row, *space, time, channel) to the same on half the grid, with (cell of the patch,
    channel) in place of channel."""
    paired, axes = rows.paired, x.ndim - 1
    last = np.array(rows.counts)[paired.case_of, None] - 1
    depths = np.minimum(2 * paired.depth_of[:, None] + np.arange(2), last)
    x = take(x, 0, (rows.starts[paired.case_of, None] + depths).ravel(), rows)
    for axis, size in enumerate(x.shape[1:-1], 1):
        x = take(x, axis, np.arange(2 * max(1, size // 2)).clip(max=size - 1), rows)
    halves = [size // 2 for size in x.shape[:-1]]
    x = x.reshape(*(size for half in halves for size in (half, 2)), -1)
    x = x.permute(*range(0, 2 * axes, 2), *range(1, 2 * axes, 2), -1)
    return x.reshape(*halves, 2**axes, -1)
