"""The dimension-adaptive paper's likelihood, contrastive and projection terms, for each case."""

import math

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor
from torch.distributed.nn.functional import all_reduce

from raygcs.nn.inputs import Rows

LEAST_DEVIATION = 0.01  # of a scaled field; else the likelihood of an empty cell has no bound
FIRST_RATIO = 20  # of an untrained network's deviation to that
TINY = 1e-12


def likelihood(error: Tensor, spread: Tensor, active: Tensor, rows: Rows) -> Tensor:
    """−log N(error; 0, σ²) for each active value (eq. 19), above the least that it can be.

    `spread` is the network's output for σ. Both are (row, *space, time). Each value's
    gradient is weighted by its σ², or the network would give up wherever it is unsure.
    """
    log_ratio = F.softplus(math.log(FIRST_RATIO) + 3 * spread)  # of σ to its least
    surprise = log_ratio + (error / LEAST_DEVIATION * (-log_ratio).exp()).square() / 2
    with torch.no_grad():
        variance = (2 * log_ratio).exp()
        typical = FIRST_RATIO * mean_by_case(variance, active, rows).sqrt()
        weight = variance / typical[rows.case].view(-1, *[1] * active.ndim)
    return mean_by_case(surprise.detach() + weight * (surprise - surprise.detach()), active, rows)


def mean_by_case(field: Tensor, active: Tensor, rows: Rows) -> Tensor:
    inside = active.unsqueeze(-1)
    return rows.per_case(field * inside) / (rows.per_case(inside.float()) * field.shape[-1])


def contrastive(sections: Tensor, boxes: Tensor, slots: range, margin: float) -> Tensor:
    """max(0, m + d(2Dⁱ, 3Dⁱ) − d(2Dⁱ, 3Dʲ)) (eq. 20), as the mean over the batch's other boxes.

    The latents are unit vectors (case, channel), and d is the cosine distance. They fill this
    worker's `slots` of a batch of `slots.stop`.
    """
    own = torch.tensor(slots).to(boxes.device, non_blocking=True)
    whole = boxes.new_zeros(slots.stop, boxes.shape[-1]).index_copy(0, own, boxes)
    if slots.step > 1 and dist.is_initialized():
        whole = all_reduce(whole)
    likeness = sections @ whole.T
    hinges = (margin + likeness - likeness.gather(1, own[:, None])).relu()
    return (hinges.sum(dim=1) - margin) / max(1, slots.stop - 1)  # a pair's own is the margin


def profile(field: Tensor, pores: Tensor, rows: Rows) -> Tensor:
    """The projection P: (row, y, x, time) to (case, x, time), as a mean over the pores."""
    weights = pores.unsqueeze(-1)
    held, room = (rows.over_rows(each.sum(dim=1)) for each in (field * weights, weights))
    return held / (room + TINY)


def projection(of_box: Tensor, of_section: Tensor, size: Tensor) -> Tensor:
    """‖P(f₃) − P(f₂)‖² (eq. 21), from profiles, over the squared norm of the profile `size`."""
    wrong, whole = (each.flatten(1).square().sum(dim=1) for each in (of_box - of_section, size))
    return wrong / whole.clamp_min(1e-6)
