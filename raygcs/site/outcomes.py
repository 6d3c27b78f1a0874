"""What is read off a realisation's fields, whether a surrogate or Flow made them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from raygcs.physics.boundaries import surrounded
from raygcs.physics.initial_state import initial_pressure
from raygcs.physics.inventory import Inventory
from raygcs.physics.plume import PLUME_SATURATION, peak_buildup, plume_extent
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid, overlaps
from raygcs.schema.variables import DAYS_PER_YEAR, TARGETS
from raygcs.site.description import FRACTURE_SHARE
from raygcs.site.plan_view import PlanView
from raygcs.site.probes import Probes

Outcomes = dict[str, np.ndarray]  # of one realisation, or with realisations along the first axis
Fields = Mapping[str, np.ndarray]

AT_LIMIT = 0.995  # of a well's own limit, if that is below what it is allowed


@dataclass(frozen=True, eq=False)
class Meter:
    """What to read, and at which days: the reports and perhaps others."""

    view: PlanView
    days: np.ndarray
    probes: Probes | None = None
    whole: bool = True  # else only what the risks and the probes need

    def brief(self, probes: Probes | None = None) -> Meter:
        return replace(self, probes=probes, whole=False)


class Measurer:
    """For one case, whose grid has the meter's days."""

    def __init__(self, case: Case, meter: Meter) -> None:
        self._case, self._meter = case, meter
        self._top = first_storage_row(case.grid, case.parameters.get("layers", 1))

    def read(self, fields: Fields) -> Outcomes:
        found, case, meter = dict[str, np.ndarray](), self._case, self._meter
        if "saturation" in fields:
            found |= self._of_plume(fields["saturation"])
        if "pressure_buildup" in fields:
            found |= self._of_pressure(fields["pressure_buildup"])
        if "well_pressure" in fields:
            found |= self._of_wells(fields)
        rates = fields.get("achieved_rate", wells.as_stored(case, self._asked))
        injected = wells.injected_mass(case, rates, case.grid.time)
        found["stored_mass"] = injected - fields.get("escaped", 0)
        if meter.probes:
            found["readings"] = meter.probes.read(case, fields, self._initial, self._top)
        if meter.whole and fields.keys() >= set(TARGETS):
            found |= Inventory(case).masses(fields)
        return {k: v for k, v in found.items() if meter.whole or not k.endswith("_map")}

    def _of_plume(self, saturation: np.ndarray) -> Outcomes:
        gained = saturation * self._case["active"] - self._case.get("initial_saturation", 0)
        footprint = gained.max(axis=1) > PLUME_SATURATION
        found = {"plume_extent": plume_extent(self._case, saturation), "plume_map": footprint}
        if self._top:
            in_seal = gained[:, : self._top].max(axis=1)
            found["seal_saturation"] = in_seal.reshape(len(in_seal), -1).max(axis=1)
            found["seal_map"] = in_seal > PLUME_SATURATION
        if footprint.shape[1:] == self._meter.view.grid.shape[1:]:  # a section has no map
            found["reach"] = self._meter.view.reaches(footprint.any(axis=0))
        return found

    def _of_pressure(self, buildup: np.ndarray) -> Outcomes:
        case, top = self._case, self._top
        inside = case["active"][top:].any(axis=0)
        excess = buildup[:, top : case.rows].max(axis=1) - case.parameters["review_pressure"]
        # A column counts in part where the threshold falls within it.
        slopes = (np.gradient(excess, axis=axis) for axis in range(1, excess.ndim))
        shares = (0.5 + excess / (sum(map(np.abs, slopes)) + 1e-9)).clip(0, 1) * inside
        areas = case.grid.volumes[0] / np.diff(case.grid.edges[0])[0] / 1e6
        if case.grid.geometry == "radial":
            within = np.minimum(case.grid.edges[1], case.parameters["radius"])
            areas = np.pi * np.diff(within**2) / 1e6
        return {
            "peak_buildup": peak_buildup(case, buildup),
            "review_area": (shares * areas).reshape(len(shares), -1).sum(axis=1),
            "review_map": (excess > 0) & inside,
        }

    def _of_wells(self, fields: Fields) -> Outcomes:
        """A well's load is its rise in pressure over the rise that it is allowed."""
        case, tops = self._case, tuple(np.transpose(list(wells.top_cells(self._case).values())))
        count, start = len(tops[0]), self._initial[tops]
        depths = case.parameters["model_top"] + case.depths[tops]
        allowed = np.minimum(
            FRACTURE_SHARE * case.parameters["fracture_gradient"] * depths,
            AT_LIMIT * wells.with_axis(case, case["pressure_limit"])[:count],
        )
        rise = wells.with_axis(case, fields["well_pressure"])[:, :count] - start
        load = rise / (allowed - start).clip(min=1e-3)
        # A well that is held back would have needed more, which the search for a rate must know.
        achieved = wells.with_axis(case, fields["achieved_rate"])[:, :count]
        wanted = (self._asked[:, :count] / achieved.clip(min=1e-4)).clip(min=1)
        load = np.where(load > 1, load * wanted, load)
        return {"well_buildup": rise.max(axis=1), "fracture_load": load.max(axis=1)}

    @cached_property
    def _asked(self) -> np.ndarray:
        years = np.diff(self._case.grid.time, prepend=0) / DAYS_PER_YEAR
        return np.asarray(wells.requested_mass(self._case) / years[:, None])

    @cached_property
    def _initial(self) -> np.ndarray:
        domain = surrounded(self._case)
        return np.asarray(initial_pressure(domain)[domain.inside])


def first_storage_row(grid: Grid, layers: float) -> int:
    """The rows above it are the seal and what lies on that."""
    edges = np.array(grid.edges[0])
    storage = overlaps(edges, edges[-1] * np.array([1 - 1 / layers, 1]))[:, 0]
    return int((storage > 1e-6).argmax())


def stacked(each: Iterable[Outcomes]) -> Outcomes:
    listed = list(each)
    return {name: np.stack([one[name] for one in listed]) for name in listed[0]}
