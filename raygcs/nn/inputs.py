"""What a network is given: cases of different thickness, stacked row on row.

A tensor's first axis runs over the rows of all cases, so no row is stored or computed that a
case does not have. The other space axes follow, then time, then channels.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor


class Rows:
    """Which rows of a stacked tensor belong to which case."""

    def __init__(self, counts: Sequence[int], device: torch.device) -> None:
        self.counts, self.device = tuple(counts), device
        self.total = sum(counts)
        self.case_of = np.repeat(np.arange(len(counts)), counts)
        self.starts = np.cumsum([0, *counts[:-1]])
        self.depth_of = np.arange(self.total) - self.starts[self.case_of]

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def case(self) -> Tensor:
        """(row,): the case that owns each row."""
        return self.tensor(self.case_of)

    @cached_property
    def halved(self) -> Rows:
        return Rows([(count + 1) // 2 for count in self.counts], self.device)

    @cached_property
    def paired(self) -> Rows:
        """Halved, but rounding down, to one row at least."""
        return Rows([max(1, count // 2) for count in self.counts], self.device)

    def placed(self, starts: np.ndarray) -> Tensor:
        """(row,): where each row lies if each case begins at its entry of `starts`."""
        return self.tensor(starts[self.case_of] + self.depth_of)

    def per_case(self, values: Tensor) -> Tensor:
        """(row, ...) to (case,): the sum over each case's cells."""
        return self.over_rows(values.flatten(1).sum(dim=1))

    def over_rows(self, values: Tensor) -> Tensor:
        """(row, ...) to (case, ...): the sum over each case's rows."""
        return values.new_zeros(len(self), *values.shape[1:]).index_add(0, self.case, values)

    def over_cells(self, field: Tensor) -> Tensor:
        """(row, *space, time) to (case, time): the sum over each case's cells."""
        return self.over_rows(field.flatten(1, -2).sum(dim=1))

    def stacked(self, by_case: Iterable[np.ndarray]) -> Tensor:
        """Each case's (z, ...) to (row, ...)."""
        parts = [values[:count] for values, count in zip(by_case, self.counts, strict=True)]
        return self.tensor(np.concatenate(parts))

    def stacked_in_time(self, by_case: Iterable[np.ndarray]) -> Tensor:
        """Each case's (time, *space) to (row, *space, time). The device does the transposing."""
        parts = [values[:, :count] for values, count in zip(by_case, self.counts, strict=True)]
        return self.tensor(np.concatenate(parts, axis=1)).movedim(0, -1).contiguous()

    def tensor(self, values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)


@dataclass(frozen=True)
class Inputs:
    static: Tensor  # (row, *space, channel): all that does not change with time
    time: Tensor  # (time, channel), or with a schedule (row, *space, time, channel)
    rows: Rows
    conditions: Tensor | None = None  # (case, time, channel): the prior's parameters, and time

    def dense(self) -> Tensor:
        """(row, *space, time, channel): the static channels, then those of time."""
        shape = (*self.static.shape[:-1], self.time.shape[-2], -1)
        return torch.cat([self.static.unsqueeze(-2).expand(shape), self.time.expand(shape)], -1)


def spread(x: Tensor, index: Tensor, length: int) -> Tensor:
    """`length` rows: those of `x` at `index`, zeros elsewhere."""
    return x.new_zeros(length, *x.shape[1:]).index_copy_(0, index, x)


def drop_channels(x: Tensor, rows: Rows, keep: Tensor | None, site: int) -> Tensor:
    """Scale by `keep` (case, site, channel). Whole channels go, so a sample is coherent."""
    if keep is None:
        return x
    factors = keep[:, site, : x.shape[-1]].to(x.dtype)
    return x * factors[rows.case].view(len(x), *[1] * (x.ndim - 2), -1)
