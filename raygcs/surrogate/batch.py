"""Cases as tensors on a device: the input channels, and the truth."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from raygcs.errors import InputError
from raygcs.nn.inputs import Inputs, Rows
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import DAYS_PER_YEAR, VARIABLES
from raygcs.surrogate.channels import static_channels, time_channels
from raygcs.surrogate.correction import Corrector
from raygcs.surrogate.scalers import Scaler

if TYPE_CHECKING:
    from raygcs.features.case_features import Features


@dataclass(frozen=True)
class Batch:
    cases: Sequence[Case]
    inputs: Inputs
    active: Tensor  # (row, *space)
    centres: list[Tensor]  # m along each axis; along the first, one for each row
    truth: dict[str, Tensor]  # (row, *space, time) in physical units, or a case's series
    corrector: Corrector | None = None


def make_batch(
    cases: Sequence[Case],
    scalers: Mapping[str, Scaler],
    all_rows: bool,
    truth: Sequence[str],
    device: torch.device,
    scheduled: bool = True,
) -> Batch:
    grid = cases[0].grid
    rows = Rows([grid.shape[0] if all_rows else case.rows for case in cases], device)

    def stacked(values: Callable[[Case], np.ndarray]) -> Tensor:
        return rows.stacked(map(values, cases))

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
    if scheduled and (names := time_channels(scalers)[1:]):
        schedule = stacked(lambda case: _schedule(case, names, scalers))
        time = torch.cat([time.expand(*schedule.shape[:-1], 1), schedule], dim=-1)

    def true(name: str) -> Tensor:
        if VARIABLES[name].in_space:
            return rows.stacked_in_time(case[name] for case in cases)
        series = np.stack([case[name] for case in cases])
        return rows.tensor(wells.with_axis(cases[0], series) if VARIABLES[name].by_well else series)

    return Batch(
        cases, Inputs(static, time, rows), active, centres, {name: true(name) for name in truth}
    )


def with_features(batch: Batch, features: Sequence[Features]) -> Batch:
    """Their timed channels replace the batch's own, which they cover."""
    cases, rows = batch.cases, batch.inputs.rows

    def stacked(parts: Iterable[np.ndarray]) -> np.ndarray:
        padded = []
        for part, count in zip(parts, rows.counts, strict=True):
            padded += [part, np.zeros((count - len(part), *part.shape[1:]), part.dtype)]
        return np.concatenate(padded)

    static = rows.tensor(stacked(each.static for each in features)).float()
    timed = rows.tensor(stacked(each.timed for each in features)).float()
    by_cell = {k: stacked(each.by_cell[k] for each in features) for k in features[0].by_cell}
    by_case = {k: np.stack([each.by_case[k] for each in features]) for k in features[0].by_case}
    numbers = stacked(wells.numbers(case)[: case.rows] for case in cases)
    by_cell["open_cells"] = cells = np.flatnonzero(numbers)
    owners = rows.case_of[cells // numbers[0].size]
    by_cell["open_slots"] = owners * wells.count(cases[0]) + numbers.ravel()[cells] - 1
    tensors = ({k: rows.tensor(v) for k, v in named.items()} for named in (by_cell, by_case))
    inputs = replace(batch.inputs, static=torch.cat([batch.inputs.static, static], -1), time=timed)
    return replace(batch, inputs=inputs, corrector=Corrector(next(tensors), next(tensors), rows))


def with_conditions(batch: Batch, parameters: Mapping[str, Scaler]) -> Batch:
    """Of a batch whose first timed channel is the time."""
    cases = batch.cases
    for name in (name for case in cases for name in parameters if name not in case.parameters):
        raise InputError(
            f"The surrogate reads the prior's parameters, and the case has no {name}. Make such "
            f"cases with `raygcs simulate {cases[0].grid.geometry}`."
        )
    drawn = np.array([[case.parameters[k] for case in cases] for k in parameters], np.float32)
    pairs = zip(parameters.values(), batch.inputs.rows.tensor(drawn), strict=True)
    time = batch.inputs.time
    columns = [scaler.encode(values)[:, None] for scaler, values in pairs]
    columns.append(time.view(-1, *time.shape[-2:])[:1, :, 0])
    conditions = torch.stack(torch.broadcast_tensors(*columns), dim=-1)
    return replace(batch, inputs=replace(batch.inputs, conditions=conditions))


def as_stored(case: Case, name: str, values: np.ndarray) -> np.ndarray:
    """One case's part of an output of a batch, laid out as a case holds it."""
    if not VARIABLES[name].in_space:
        return wells.as_stored(case, values) if VARIABLES[name].by_well else values
    field = np.zeros((values.shape[-1], *case.grid.shape), np.float32)
    across = case.grid.shape[1:]  # a section may come as a flat box
    field[:, : len(values)] = np.moveaxis(values.reshape(len(values), *across, -1), -1, 0)
    return field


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
