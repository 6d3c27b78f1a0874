"""Conformal calibration with cases as the exchangeable unit ("Conformal Risk Control").

A case's coverage is the share of its values that an interval holds. With n calibration cases, the
least multiplier whose mean coverage reaches level · (n + 1) / n gives a new case an expected
coverage of at least that level. With one value to a case, this is split conformal prediction.
"""

import math
from collections.abc import Sequence

import numpy as np

LEVELS = np.append(np.arange(5, 995, 5), range(995, 1000)) / 1000  # others get the next one above
MULTIPLIERS = np.geomspace(1e-3, 1e6, 2100)  # 1% apart
ROUNDING = 1e-9


def level_index(level: float) -> int:
    return int(np.searchsorted(LEVELS, level - ROUNDING))


def cases_needed(level: float) -> int:
    level = LEVELS[level_index(level)]
    return math.floor(level / (1 - level) + ROUNDING) + 1


class Tally:
    """Coverage against the multiplier, summed over cases, for groups that are calibrated apart."""

    def __init__(self, groups: int) -> None:
        self._coverage, self._cases = np.zeros((groups, len(MULTIPLIERS))), np.zeros(groups)

    def add(self, needed: Sequence[np.ndarray]) -> None:
        """One case: for each group, the least multiplier that holds each of its values."""
        for group, values in enumerate(needed):
            if values.size:
                bins = np.searchsorted(MULTIPLIERS, values).clip(max=len(MULTIPLIERS) - 1)
                counts = np.bincount(bins, minlength=len(MULTIPLIERS))
                self._coverage[group] += counts.cumsum() / values.size
                self._cases[group] += 1

    @property
    def cases(self) -> np.ndarray:
        """For each group that had any, how many had values in it."""
        return self._cases[self._cases > 0]

    def multipliers(self) -> np.ndarray:
        """(level, group). A level that the cases are too few for gets their plain quantile."""
        table = np.empty((len(LEVELS), len(self._cases)), np.float32)
        for group, (coverage, cases) in enumerate(zip(self._coverage, self._cases, strict=True)):
            wanted = LEVELS * (cases + (LEVELS * (cases + 1) < cases - ROUNDING))
            table[:, group] = MULTIPLIERS[np.searchsorted(coverage, wanted - ROUNDING)]
        return np.where(self._cases > 0, table, table.max(axis=1, keepdims=True))
