"""Cases as tensors on a device: the input channels, and the truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import torch
from torch import Tensor

from raygcs.nn.inputs import Inputs, Rows
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR, VARIABLES
from raygcs.surrogate.channels import static_channels, time_channels
from raygcs.surrogate.scalers import Scaler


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

    def stacked(values: Callable[[Case], np.ndarray], row_axis: int = 0) -> Tensor:
        parts = [
            values(case)[*[slice(None)] * row_axis, :count]
            for case, count in zip(cases, rows.counts, strict=True)
        ]
        return rows.tensor(np.concatenate(parts, axis=row_axis))

    def along(axis: int, values: Tensor) -> Tensor:
        return values.view(-1, *[1] * (active.ndim - 1 - axis)).expand(active.shape)

    def channel(name: str) -> Tensor:
        if name == "active":
            return active.float()
        encode = scalers[name].encode
        if name in grid.axes:
            return along(axis := grid.axes.index(name), encode(centres[axis]))
        if VARIABLES[name].in_space:
            return encode(stacked(itemgetter(name)).float()) * active
        if VARIABLES[name].by_well:
            painted = stacked(lambda case: _on_wells(case, wells.with_axis(case, case[name])))
            return encode(painted) * stacked(itemgetter("perforation"))
        by_row = np.array([case[name] for case in cases], np.float32)[rows.case_of]
        return along(0, encode(rows.tensor(by_row)))

    active = stacked(itemgetter("active"))
    depths, *others = grid.centres
    centres = [rows.tensor(axis.astype(np.float32)) for axis in (depths[rows.depth_of], *others)]
    static = torch.stack([channel(name) for name in static_channels(grid, scalers)], dim=-1)
    time = scalers["time"].encode(rows.tensor(np.array(grid.time, np.float32))).unsqueeze(-1)
    if names := time_channels(scalers)[1:]:
        schedule = stacked(lambda case: _schedule(case, names, scalers))
        time = torch.cat([time.expand(*schedule.shape[:-1], 1), schedule], dim=-1)
    true = {name: stacked(itemgetter(name), 1).movedim(0, -1).contiguous() for name in truth}
    return Batch(Inputs(static, time, rows), active, centres, true)


def _schedule(case: Case, names: Sequence[str], scalers: Mapping[str, Scaler]) -> np.ndarray:
    """(*space, time, channel), in units of the highest rate that training saw."""
    years = np.diff(case.grid.time, prepend=0)[:, None] / DAYS_PER_YEAR
    mass = wells.requested_mass(case) / (scalers["rate"].high or 1)
    channels = {
        "well_rate": _on_wells(case, mass / years),
        "total_rate": (mass / years).sum(axis=1),
        "total_mass": np.cumsum(mass.sum(axis=1)) / years.sum(),
    }
    if "brine_rate" in names:
        largest = max(-scalers["brine_rate"].low, scalers["brine_rate"].high) or 1
        channels["brine_rate"] = _on_wells(
            case, wells.with_axis(case, case["brine_rate"]) / largest
        )
    return np.stack(np.broadcast_arrays(*(channels[n] for n in names)), axis=-1, dtype=np.float32)


def _on_wells(case: Case, values: np.ndarray) -> np.ndarray:
    """(..., well) to (*space, ...): each well's values in its open cells, and zero elsewhere."""
    by_well = np.moveaxis(values, -1, 0)
    return np.concatenate([0 * by_well[:1], by_well], dtype=np.float32)[wells.numbers(case)]
