"""Cases as tensors on a device: the twelve published input channels, and the truth."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from raygcs.nn.inputs import Inputs, Rows
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.surrogate.scalers import Scaler

FIELDS = ("perm_h", "perm_v", "porosity", "perforation")
SCALARS = ("rate", "initial_pressure", "temperature", "swi", "vg_lambda")


def static_channels(grid: Grid) -> tuple[str, ...]:
    return (*FIELDS, *SCALARS, *grid.axes)


@dataclass(frozen=True)
class Batch:
    inputs: Inputs
    active: Tensor  # (row, *space)
    centres: list[Tensor]  # m along each axis; along the first, one for each row
    truth: dict[str, Tensor]  # (row, *space, time) in physical units


def make_batch(
    cases: Sequence[Case],
    scalers: Mapping[str, Scaler],
    all_rows: bool,
    truth: Sequence[str],
    device: torch.device,
) -> Batch:
    grid = cases[0].grid
    rows = Rows([grid.shape[0] if all_rows else case.rows for case in cases], device)

    def stacked(name: str, row_axis: int = 0) -> Tensor:
        parts = [
            case[name][*[slice(None)] * row_axis, :count]
            for case, count in zip(cases, rows.counts, strict=True)
        ]
        return rows.tensor(np.concatenate(parts, axis=row_axis))

    def along(axis: int, values: Tensor) -> Tensor:
        return values.view(-1, *[1] * (active.ndim - 1 - axis)).expand(active.shape)

    active = stacked("active")
    depths, *others = grid.centres
    centres = [rows.tensor(axis.astype(np.float32)) for axis in (depths[rows.depth_of], *others)]
    channels = [scalers[name].encode(stacked(name).float()) * active for name in FIELDS]
    for name in SCALARS:
        by_row = np.array([case[name] for case in cases], np.float32)[rows.case_of]
        channels.append(along(0, scalers[name].encode(rows.tensor(by_row))))
    for axis, name in enumerate(grid.axes):
        channels.append(along(axis, scalers[name].encode(centres[axis])))
    time = scalers["time"].encode(rows.tensor(np.array(grid.time, np.float32)))
    return Batch(
        Inputs(torch.stack(channels, dim=-1), time.unsqueeze(-1), rows),
        active,
        centres,
        {name: stacked(name, row_axis=1).movedim(0, -1).contiguous() for name in truth},
    )
