"""The reservoirs that a site may be, as cases on a surrogate's grid."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri
from scipy.stats import qmc

from raygcs.errors import InputError
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import Grid
from raygcs.schema.radial_grid import radial_grid
from raygcs.simulation import layered_model, radial_model
from raygcs.simulation.radial_patterns import gaussian
from raygcs.simulation.random_field import exponential_field
from raygcs.site.conditioning import conditioned
from raygcs.site.description import Site
from raygcs.site.parameters import parameters
from raygcs.site.plan_view import PlanView

Drawn = Mapping[str, float]


class Reservoirs:
    """Makes a case from a normal score for each of `varied`, and a normal pattern of rock."""

    def __init__(self, site: Site, grid: Grid, least_limit_ratio: float = 0) -> None:
        self.site, self.grid, self._least_limit = site, grid, least_limit_ratio
        self.quantities, self.view = site.quantities(grid.geometry), PlanView(site, grid)
        self.varied = [name for name, each in self.quantities.items() if each.shape != "fixed"]
        self._logs = [(self.view.column(well), log) for well, log in site.logs]
        self._fine = radial_grid().centres
        top, bottom = self.depths
        for log in (log for _, log in site.logs):
            if not any(((top <= z) & (z <= bottom)).any() for z, _ in log.curves.values()):
                raise InputError(
                    f"{log.path} has no values from {top:,.0f} to {bottom:,.0f} m, where the model "
                    "lies. Check the depths' unit and datum."
                )

    @property
    def depths(self) -> tuple[float, float]:
        """The least and the most that any part of any realisation can have."""
        most = {
            name: float(np.abs(each.at(np.array([0, 1]))).max())
            for name, each in self.quantities.items()
        }
        dips = (
            np.tan(np.radians(most.get(f"dip_{a}", 0))) * most.get(f"size_{a}", 0) for a in "xy"
        )
        relief = sum(dips) / 2 + most.get("fold_amplitude", 0)
        above = most["thickness"] * (most.get("layers", 1) - 1)
        least = float(self.quantities["depth"].at(0))
        return least - above - relief, most["depth"] + most["thickness"] + relief

    def values(self, scores: np.ndarray) -> dict[str, np.ndarray]:
        """Of every quantity, from scores (..., varied)."""
        shares = dict(zip(self.varied, np.moveaxis(ndtr(scores), -1, 0), strict=True))
        return {name: each.at(shares.get(name, 0)) for name, each in self.quantities.items()}

    def drawn(self, scores: np.ndarray) -> dict[str, float]:
        values = {name: float(value) for name, value in self.values(scores).items()}
        drawn = parameters(self.site, self.grid.geometry, values)
        return drawn | {"limit_ratio": max(drawn["limit_ratio"], self._least_limit)}

    def pattern(self, drawn: Drawn, rng: np.random.Generator) -> np.ndarray:
        """Of ln k, and in a box also of what porosity does not share with it."""
        z, h = drawn["length_z"], drawn["length_h"]
        if self.view.radial:
            return gaussian(rng, self._fine[0], self._fine[1], z, h).astype(np.float32)
        edges = list(map(np.array, self.grid.edges))
        return np.array([exponential_field(rng, edges, (z, h, h)) for _ in range(2)], np.float32)

    def case(self, number: int, drawn: Drawn, pattern: np.ndarray) -> Case:
        values = (self._radial if self.view.radial else self._box)(drawn, pattern)
        values = conditioned(values, self.grid, self._logs, drawn)
        return make_case(self.grid, values, number, drawn, str(self.site.path))

    def _radial(self, drawn: Drawn, pattern: np.ndarray) -> dict[str, np.ndarray]:
        log_perm, porosity = radial_model.fine_rock(drawn, pattern)
        rock = radial_model.upscaled(
            self.grid, drawn, log_perm, -np.log(drawn["anisotropy"]), porosity
        )
        well, top, thickness = self.site.wells[0], drawn["depth"], drawn["thickness"]
        first, last = np.clip([(well.top or 0) - top, (well.bottom or np.inf) - top], 0, thickness)
        if first == last:
            raise InputError(
                f"{well.place} is not open within the reservoir, which can lie from {top:,.0f} to "
                f"{top + thickness:,.0f} m."
            )
        return radial_model.with_well(self.grid, drawn, rock, first, last - first)

    def _box(self, drawn: Drawn, pattern: np.ndarray) -> dict[str, np.ndarray]:
        y, x = np.transpose([self.view.position(well) for well in self.site.wells])
        shares = np.array([well.rate for well in self.site.wells]) / self.site.rate
        rock = layered_model.Rock(pattern[0], pattern[1], (0, 0, 0))
        edges = np.array(self.grid.edges[1])
        return layered_model.layered_inputs(drawn, self.grid, edges, (y, x, shares), rock)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A realisation depends on the seed and its number, and not on how many there are."""

    reservoirs: Reservoirs
    seed: int
    scores: np.ndarray  # (realisation, varied)
    patterns: np.ndarray | None = None  # only once they have been updated

    @classmethod
    def of(cls, reservoirs: Reservoirs, count: int, seed: int) -> Ensemble:
        """From a scrambled Sobol sequence, which covers the quantities more evenly than chance."""
        varied = len(reservoirs.varied)
        points = qmc.Sobol(varied + 1, seed=seed).random_base2((count - 1).bit_length())
        return cls(reservoirs, seed, ndtri(points[:count, :varied].clip(1e-9, 1 - 1e-9)))

    def __len__(self) -> int:
        return len(self.scores)

    def pattern(self, number: int) -> np.ndarray:
        if self.patterns is not None:
            return np.asarray(self.patterns[number])
        rng = np.random.default_rng([self.seed, number])
        return self.reservoirs.pattern(self.reservoirs.drawn(self.scores[number]), rng)

    def cases(self, numbers: Iterable[int] | None = None) -> Iterator[Case]:
        for number in map(int, range(len(self)) if numbers is None else numbers):
            drawn = self.reservoirs.drawn(self.scores[number])
            yield self.reservoirs.case(number, drawn, self.pattern(number))


def at_rate(case: Case, rate: float) -> Case:
    return replace(case, values={**case.values, "rate": np.array(rate, np.float32)})
