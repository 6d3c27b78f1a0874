"""The comparative study's loss (eq. 11 and 12), for each case over its active cells.

‖y − ŷ‖ / ‖y‖  +  Σ_axis λ_axis ‖∂y − ∂ŷ‖ / ‖∂y‖
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from raygcs.nn.inputs import Rows

NORM_FLOOR = 1e-3


def relative_l2(
    error: Tensor, true: Tensor, weight: Tensor, rows: Rows, floor: Tensor | float = NORM_FLOOR
) -> Tensor:
    """‖weight · error‖ / ‖weight · true‖ for each case, from (row, *space, time).

    The denominator is floored: a reservoir one row thick has no vertical gradient.
    """
    # The numerator's floor only keeps the square root's gradient finite.
    wrong = rows.per_case((error * weight).square()).clamp_min(1e-30).sqrt()
    return wrong / _norm(true, weight, rows).clamp_min(floor)


def field_loss(
    predicted: Tensor,
    true: Tensor,
    slopes: Sequence[Tensor],
    active: Tensor,
    rows: Rows,
    lambdas: Sequence[float],
    least_step: float = 0,
) -> Tensor:
    """(case,). `slopes` is from `slope_weights`; `lambdas` has one weight for each space axis.

    The truth counts as changing from cell to cell by at least `least_step` of itself.
    """
    error = predicted - true
    loss = relative_l2(error, true, active.unsqueeze(-1), rows)
    for axis, (weight, slope) in enumerate(zip(lambdas, slopes, strict=True)):
        if weight:
            steps = (torch.roll(field, -1, axis) - field for field in (error, true))
            floor = NORM_FLOOR + (least_step * _norm(true, slope, rows) if least_step else 0)
            loss = loss + weight * relative_l2(next(steps), next(steps), slope, rows, floor)
    return loss


def _norm(field: Tensor, weight: Tensor, rows: Rows) -> Tensor:
    return rows.per_case((field * weight).square()).sqrt()


def slope_weights(active: Tensor, centres: Sequence[Tensor]) -> list[Tensor]:
    """For each space axis, 1 / distance to the next cell where both are active, else 0.

    `centres` gives each axis's positions; along the first, one for each stacked row.
    """
    weights = []
    for axis, position in enumerate(centres):
        distance = torch.roll(position, -1) - position
        # Past the end of an axis or of a case, the position falls back to the start.
        inverse = torch.where(distance > 0, 1 / distance, 0)
        inverse = inverse.view(-1, *[1] * (active.ndim - 1 - axis))
        weights.append((inverse * (active & torch.roll(active, -1, axis))).unsqueeze(-1))
    return weights
