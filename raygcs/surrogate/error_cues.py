"""What a surrogate's error in a cell can be told from: its inputs, its output, and their slopes."""

from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from raygcs.schema.case import Case
from raygcs.surrogate.batch import Batch, as_stored

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate

LARGEST = 8.0  # of a channel; far outside training they would have any size
SATURATION_SIZE, BUILDUP_SHARE, LEVEL_SHARE = 0.02, 0.03, 0.3


class Cues:
    """Of one pass with no randomness. Values are listed in the order of (row, *space, time)."""

    @torch.inference_mode()
    def __init__(self, surrogate: Surrogate, case: Case, batch: Batch) -> None:
        self._case, self._inputs, self._targets = case, batch.inputs, surrogate.config.targets
        with surrogate.answering():
            output = surrogate.network(batch.inputs)
            self.outputs = surrogate.physical(output, batch)
        self._shape, active = output.shape[:-1], batch.active.unsqueeze(-1)
        own, sizes = list(torch.asinh(3 * output.float()).unbind(-1)), []
        for name in self._targets:
            cues, size = CUES[name](self.outputs[name] * active, active)
            own += cues
            sizes.append(size)
        self._own, self.sizes = self._listed(own), self._listed(sizes)
        self.predicted = self._listed([self.outputs[name] for name in self._targets])

    def channels(self, chosen: Tensor) -> Tensor:
        """(chosen value, channel)."""
        static, timed = (part.flatten(0, -2) for part in (self._inputs.static, self._inputs.time))
        parts = [self._own[chosen], timed[chosen % len(timed)], static[chosen // self._shape[-1]]]
        return torch.cat(parts, dim=-1).clamp(-LARGEST, LARGEST)

    def as_fields(self, listed: Tensor) -> dict[str, np.ndarray]:
        """From (value, field) to each field as a case holds it."""
        fields = listed.T.reshape(-1, *self._shape).cpu().numpy()
        return {k: as_stored(self._case, k, v) for k, v in zip(self._targets, fields, strict=True)}

    def as_listed(self, field: np.ndarray) -> np.ndarray:
        """From (time, *space), or from (*space) for all times."""
        whole = np.broadcast_to(field, (self._shape[-1], *self._case.grid.shape))
        return np.moveaxis(whole[:, : self._shape[0]], 0, -1).ravel()

    def _listed(self, fields: list[Tensor]) -> Tensor:
        return torch.stack([field.expand(self._shape) for field in fields], dim=-1).flatten(0, -2)


def _of_saturation(saturation: Tensor, active: Tensor) -> tuple[list[Tensor], Tensor]:
    highest = nearby = saturation
    for axis in range(saturation.ndim - 1):
        highest = torch.stack([highest, *_neighbours(highest, axis)]).amax(dim=0)
        nearby = torch.stack([nearby, *_neighbours(nearby, axis)]).mean(dim=0)
    levels = [
        3 * saturation,
        3 * highest,
        *((each + 1e-3).log() / 3 for each in (saturation, nearby)),
    ]
    slopes = [torch.asinh(20 * step) / 2 for step in _steps(saturation)]
    return levels + slopes, saturation.new_full((), SATURATION_SIZE)


def _of_buildup(buildup: Tensor, active: Tensor) -> tuple[list[Tensor], Tensor]:
    level = (buildup.square().flatten(0, -2).sum(dim=0) / active.sum()).sqrt()
    level = level.maximum(0.01 * level.max()) + 1e-4
    slopes = [torch.asinh(5 * step / level) for step in _steps(buildup)]
    size = BUILDUP_SHARE * (buildup.abs() + LEVEL_SHARE * level)
    return [torch.asinh(buildup / level), level.log() / 3, *slopes], size


CUES = {"saturation": _of_saturation, "pressure_buildup": _of_buildup}


def _steps(field: Tensor) -> list[Tensor]:
    return [other - field for axis in range(field.ndim) for other in _neighbours(field, axis)]


def _neighbours(field: Tensor, axis: int) -> list[Tensor]:
    """The values before and after; at an end, its own."""
    places = torch.arange(size := field.shape[axis], device=field.device)
    return [field.index_select(axis, (places + step).clamp(0, size - 1)) for step in (-1, 1)]
