"""A network's channels: free of units, and scaled to be of the order of one."""

import numpy as np

from raygcs.features.medium import at
from raygcs.features.outlook import Outlook
from raygcs.schema import wells

Channels = list[np.ndarray]
TINY = 1e-12


def channel_counts(axes: int) -> tuple[int, int]:
    """Static and timed."""
    return 4, 14 + 3 * axes


def static_channels(outlook: Outlook) -> Channels:
    """The last is when the gas arrives: a two-phase time of flight."""
    now, highest = (
        outlook.fields[name][..., outlook.reports] for name in ("saturation", "highest")
    )
    return [
        3 * now.mean(axis=-1),
        3 * now[..., -1],
        3 * highest[..., -1],
        (highest > 0).mean(axis=-1),
    ]


def timed_channels(outlook: Outlook) -> Channels:
    return [*_of_cells(outlook), *_of_times(outlook)]


def _levelled(outlook: Outlook, pressure: np.ndarray) -> np.ndarray:
    return np.asarray(np.arcsinh(pressure / (outlook.level + TINY)))


def _of_cells(outlook: Outlook) -> Channels:
    fields, active, medium = outlook.fields, outlook.active, outlook.medium
    saturation, buildup = fields["saturation"], fields["buildup"]
    soluble = at(medium.soluble, medium.initial_pressure + outlook.listed["buildup"])
    wetted = np.minimum(fields["content"] / (outlook.laid_out(soluble) + TINY), 1)
    channels = [
        outlook.reach,
        3 * saturation,
        wetted,
        3 * saturation.sum(axis=0) / active.sum(axis=0).clip(min=1),
        _levelled(outlook, buildup),
        5 * (fields["highest"] - saturation),
        8 * fields["saturation_change"],
        _levelled(outlook, 5 * fields["buildup_change"]),
    ]
    for axis in range(saturation.ndim - 1):
        channels += _steps(4 * saturation + wetted / 2, active, axis)
        channels.append(_levelled(outlook, 5 * np.add(*_steps(buildup, active, axis))))
    return channels


def _steps(field: np.ndarray, active: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """The rise from the cell before, and to the cell after, where those are in the reservoir."""
    before, after = np.zeros((2, *field.shape), np.float32)
    lines, inside = np.moveaxis(field, axis, 0), np.moveaxis(active, axis, 0)
    rise = np.diff(lines, axis=0) * (inside[1:] & inside[:-1])
    np.moveaxis(before, axis, 0)[1:] = np.moveaxis(after, axis, 0)[:-1] = rise
    return before, after


def _of_times(outlook: Outlook) -> Channels:
    elapsed = outlook.days / max(wells.shut_in_day(outlook.case), 1e-3)
    shut = (elapsed - 1).clip(min=0)
    return [
        np.tanh(30 * shut),
        np.log1p(shut),
        np.log(outlook.level + 1e-3) / 3,
        np.log(elapsed) / 4,
        *(np.arcsinh(5 * outlook.series[name]) for name in ("shrinkage", "shrinkage_change")),
    ]
