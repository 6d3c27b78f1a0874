"""Where a site's wells and boundary lie among a grid's columns."""

import numpy as np
from scipy.ndimage import distance_transform_edt

from raygcs.errors import InputError
from raygcs.schema.grid import Grid
from raygcs.site import outline
from raygcs.site.description import SIDES, Site, Well


class PlanView:
    """Targets are what the plume should not reach: each legacy well, then the boundary."""

    def __init__(self, site: Site, grid: Grid) -> None:
        self.grid, self.radial = grid, grid.geometry == "radial"
        self.origin = np.array([site.wells[0].x, site.wells[0].y])  # of the grid, on the map
        if not self.radial:
            given = site.quantities("box")
            self.origin = np.array(
                [given[f"centre_{a}"].low - given[f"size_{a}"].low / 2 for a in "xy"]
            )
        self._injectors = [self.column(well) for well in site.wells]
        for i, well in enumerate(site.wells):
            if self._injectors.index(self._injectors[i]) < i:
                raise InputError(f"{well.place} shares a cell with another injector. Merge them.")
        self.open_edge = np.zeros(grid.shape[1:], bool)  # where CO2 could leave a box unseen
        for side in () if self.radial else SIDES.keys() - site.closed_sides:
            self.open_edge[SIDES[side]] = True
        self.legacy_wells = [well for well in site.legacy_wells if self.holds(well)]
        self._targets = [self._marked(self.column(well)) for well in self.legacy_wells]
        if site.boundary is not None:
            self._targets.append(self._outside(site.boundary))
        self.distances = np.array(list(map(self._distance, self._targets)))  # from the injectors

    def position(self, well: Well) -> np.ndarray:
        """Along each of the grid's lateral axes."""
        x, y = np.array([well.x, well.y]) - self.origin
        return np.array([max(np.hypot(x, y), self.grid.edges[1][0])] if self.radial else [y, x])

    def holds(self, well: Well) -> bool:
        spans = zip(self.position(well), self.grid.edges[1:], strict=True)
        return all(edges[0] <= at <= edges[-1] for at, edges in spans)

    def column(self, well: Well) -> tuple[int, ...]:
        if not self.holds(well):
            raise InputError(f"{well.place} lies outside the model. Check its x and y.")
        return tuple(int(self.grid.cell_at(i, at)) for i, at in enumerate(self.position(well), 1))

    def reaches(self, footprint: np.ndarray) -> np.ndarray:
        """(target,): m that a plume in these columns has come. Past `distances`, it is there."""
        if self.radial:
            return np.full(len(self._targets), (footprint * self.grid.edges[1][1:]).max())
        if not footprint.any():
            return 0 * self.distances
        sizes = [np.diff(edges).mean() for edges in self.grid.edges[1:]]
        short = distance_transform_edt(~footprint, sizes) - min(sizes) / 2
        past = distance_transform_edt(np.pad(footprint, 1), sizes)[1:-1, 1:-1] - min(sizes) / 2
        gaps = np.where(footprint, -past, short)
        return np.asarray(
            self.distances - [gaps[target].min(initial=1e9) for target in self._targets]
        )

    def _marked(self, column: tuple[int, ...]) -> np.ndarray:
        marked = np.zeros(self.grid.shape[1:], bool)
        marked[column] = True
        return marked

    def _outside(self, boundary: np.ndarray) -> np.ndarray:
        """The columns that are not wholly inside, and the open edge."""
        if self.radial:
            return self._marked(
                (int(self.grid.cell_at(1, outline.distance(boundary, self.origin))),)
            )
        corners = np.stack(np.meshgrid(self.grid.edges[2], self.grid.edges[1]), axis=-1)
        inside = outline.holds(boundary, corners + self.origin)
        whole = inside[1:, 1:] & inside[:-1, 1:] & inside[1:, :-1] & inside[:-1, :-1]
        return np.asarray(~whole | self.open_edge)

    def _distance(self, target: np.ndarray) -> float:
        """Halfway between a plume that is one column short of it and one that has arrived."""
        if self.radial:
            return float(self.grid.centres[1][target.argmax()])
        centres = np.stack(np.meshgrid(*self.grid.centres[1:], indexing="ij"), axis=-1)
        spans = [np.linalg.norm(centres[target] - centres[at], axis=-1) for at in self._injectors]
        return float(max(np.min(spans, initial=1e9), np.diff(self.grid.edges[1])[0] / 2))
