"""Batch normalisation of channels-last cells, over the batches of all workers together."""

import torch
import torch.distributed as dist
from torch import Tensor, nn
from torch.distributed.nn.functional import all_reduce


class BatchNorm(nn.BatchNorm1d):
    def forward(self, x: Tensor) -> Tensor:
        cells = x.reshape(-1, x.shape[-1])
        shared = dist.is_initialized() and dist.get_world_size() > 1
        if self.training and (shared or len(cells) == 1):  # torch refuses a single cell
            return self._from_sums(cells, shared).view(x.shape)
        return super().forward(cells).view(x.shape)

    def _from_sums(self, cells: Tensor, shared: bool) -> Tensor:
        """torch's SyncBatchNorm does this on GPUs only."""
        assert self.running_mean is not None and self.running_var is not None and self.momentum
        exact = cells.double()
        sums = torch.stack(
            [exact.sum(0), exact.square().sum(0), torch.full_like(exact[0], len(cells))]
        )
        total, squares, count = all_reduce(sums) if shared else sums
        mean = total / count
        variance = squares / count - mean**2
        with torch.no_grad():
            unbiased = variance * count / (count - 1).clamp_min(1)
            self.running_mean.lerp_(mean.float(), self.momentum)
            self.running_var.lerp_(unbiased.float(), self.momentum)
        scale = self.weight * (variance + self.eps).rsqrt().float()
        return ((cells - mean.float()) * scale + self.bias).to(cells.dtype)
