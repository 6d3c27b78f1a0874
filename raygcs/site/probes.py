"""What gauges and logs in wells would read in a case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.ndimage import map_coordinates

from raygcs.physics.fluids import HEAD, co2_density, water_density
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.site.description import Site, Well
from raygcs.site.plan_view import PlanView

Reading = Literal["pressure", "buildup", "saturation"]
NOISE: dict[Reading, float] = {"pressure": 0.2, "buildup": 0.2, "saturation": 0.03}  # deviations


@dataclass(frozen=True)
class Probe:
    well: Well
    reading: Reading
    day: float
    depth: float | None = None  # left out, the reservoir's top cell


class Probes:
    """Pressure in an injector is the well's own. All else is the rock's, linear between cells."""

    def __init__(self, probes: Sequence[Probe], site: Site, view: PlanView) -> None:
        self.days = np.array([probe.day for probe in probes])
        self.readings = np.array([probe.reading for probe in probes])
        self.noise = np.array([NOISE[probe.reading] for probe in probes])
        self._depths = np.array([probe.depth or np.nan for probe in probes])
        self._columns = tuple(np.array([view.column(probe.well) for probe in probes]).T)
        positions = np.transpose([view.position(probe.well) for probe in probes])
        self._places = [
            np.interp(at, centres, np.arange(len(centres)))
            for at, centres in zip(positions, view.grid.centres[1:], strict=True)
        ]
        injectors = {well: i for i, well in enumerate(site.wells)}
        numbers = np.array([injectors.get(probe.well, -1) for probe in probes])
        self._injectors = np.where(self.readings == "saturation", -1, numbers)

    def __len__(self) -> int:
        return len(self.days)

    def read(
        self, case: Case, fields: Mapping[str, np.ndarray], initial: np.ndarray, top_row: int
    ) -> np.ndarray:
        """`initial` is the field of pressure before injection."""
        depths = case.parameters["model_top"] + case.depths
        nearest = np.abs(depths[: case.rows, *self._columns] - self._depths).argmin(axis=0)
        rows = np.where(np.isnan(self._depths), top_row, nearest)
        times = np.interp(self.days, [0, *case.grid.time], np.arange(-1, len(case.grid.time)))

        def sampled(values: np.ndarray, *where: np.ndarray) -> np.ndarray:
            """Zero at the start."""
            return np.asarray(
                map_coordinates(values, [times, *where], order=1, mode="grid-constant")
            )

        found, cells = np.zeros(len(self)), np.array([rows, *self._columns])
        for name, chosen in (("saturation", True), ("pressure_buildup", False)):
            if name in fields:
                values = sampled(fields[name], rows, *self._places)
                found = np.where((self.readings == "saturation") == chosen, values, found)
        if (inside := self._injectors >= 0).any():
            tops = np.transpose(list(wells.top_cells(case).values()))
            rise = (
                wells.with_axis(case, fields["well_pressure"])[:, : tops.shape[1]] - initial[*tops]
            )
            found = np.where(inside, sampled(rise, self._injectors), found)
            cells = np.where(inside, tops[:, self._injectors], cells)
        if (absolute := self.readings == "pressure").any():
            state = np.array(initial[top_row].mean()), float(case["temperature"])
            brine = water_density(*state, float(case["salinity"]))
            weight = HEAD * np.where(inside, co2_density(*state), brine)
            found += np.where(
                absolute, initial[*cells] + weight * (self._depths - depths[*cells]), 0
            )
        return found
