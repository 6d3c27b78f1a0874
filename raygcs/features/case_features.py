"""All that a surrogate takes from physics for one case, laid out as a batch is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raygcs.features import anchors, channels
from raygcs.features.forecast import Arrays
from raygcs.features.outlook import Outlook
from raygcs.schema.case import Case


@dataclass(frozen=True)
class Features:
    static: np.ndarray  # (row, *space, channel)
    timed: np.ndarray  # (row, *space, time, channel)
    by_cell: Arrays  # (row, *space, ...): the forecast that a network corrects
    by_case: Arrays

    @property
    def nbytes(self) -> int:
        named = (*self.by_cell.values(), *self.by_case.values())
        return sum(part.nbytes for part in (self.static, self.timed, *named))


def case_features(case: Case, days: ArrayLike) -> Features:
    """`days` hold the grid's reports, and perhaps others before the last."""
    outlook = Outlook(case, np.asarray(days))
    static, timed = channels.static_channels(outlook), channels.timed_channels(outlook)
    shape = outlook.fields["buildup"].shape
    return Features(
        _stacked(static, outlook.active[..., 0], shape[:-1]),
        _stacked(timed, outlook.active, shape),
        {k: np.ascontiguousarray(v, np.float32) for k, v in anchors.by_cell(outlook).items()},
        {k: np.asarray(v, np.float32) for k, v in anchors.by_case(outlook).items()},
    )


def _stacked(parts: list[np.ndarray], active: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """In half precision, so that training can keep twice as many."""
    stacked = np.empty((*shape, len(parts)), np.float16)
    for i, part in enumerate(parts):
        stacked[..., i] = part * active
    return stacked
