"""A case's forecast as fields (row, *space, time), down to the reservoir's base."""

import numpy as np
from scipy.ndimage import gaussian_filter

from raygcs.features.forecast import forecast
from raygcs.features.medium import Medium
from raygcs.schema.case import Case

TOUCHED = 0.05  # kg/m³ gained or lost
MARGIN, LEAST_MARGIN = 1 / 32, 0.8  # of each horizontal axis; cells
LEAST_LEVEL = 0.01  # of the highest so far


class Outlook:
    def __init__(self, case: Case, days: np.ndarray) -> None:
        self.case, self.days, self.medium = case, days, Medium(case)
        self.active = case["active"][: case.rows, ..., None]
        self.reports = np.searchsorted(days, case.grid.time)
        self.listed, self.series = forecast(self.medium, days)
        self.fields = {name: self.laid_out(values) for name, values in self.listed.items()}
        self.level, self.reach = self._level(), self._reach()

    def laid_out(self, values: np.ndarray) -> np.ndarray:
        """From (time, cell), or from (cell,) with one time."""
        return np.moveaxis(self.medium.on_grid(np.atleast_2d(values))[:, : self.case.rows], 0, -1)

    def _level(self) -> np.ndarray:
        """(time,): the build-up's root mean square, in bar."""
        squares = np.square(self.fields["buildup"]).reshape(-1, len(self.days))
        level = np.sqrt(squares.sum(axis=0) / self.active.sum())
        reported = level * np.isin(self.days, self.case.grid.time)
        return np.asarray(np.maximum(level, LEAST_LEVEL * np.maximum.accumulate(reported)))

    def _reach(self) -> np.ndarray:
        """1 in the columns that CO2 has entered, falling to 0 a few cells from them."""
        gained = self.fields["content"] - self.laid_out(self.medium.initial_content)
        columns = (np.abs(gained) > TOUCHED).any(axis=0).astype(np.float32)
        spreads = [max(MARGIN * size, LEAST_MARGIN) for size in self.case.grid.shape[1:]]
        blurred = 3 * gaussian_filter(columns, [*spreads, 0], truncate=3)
        return np.asarray(np.maximum(columns, blurred.clip(max=1)) * self.active)
