"""What one `simulate` command makes, and how it makes each run."""

import numpy as np

from raygcs.errors import InputError
from raygcs.records import StoredRecord
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import Geometry, Grid
from raygcs.simulation.coarsen import coarsened
from raygcs.simulation.design import FOCUSED_SHARE, Design, random_point
from raygcs.simulation.flow import run_flow
from raygcs.simulation.grids import Shape, make_grid, written
from raygcs.simulation.layered_model import layered_values
from raygcs.simulation.prior import Kind, Prior, read_prior
from raygcs.simulation.radial_model import radial_values
from raygcs.simulation.rejection import Rejection

# The first is the dataset's own.
GEOMETRIES: dict[Kind, tuple[Geometry, ...]] = {
    "radial": ("radial",),
    "section": ("section",),
    "box": ("box",),
    "paired": ("box", "section"),
}


class Plan(StoredRecord):
    version: int = 1
    kind: Kind
    cases: int
    shape: Shape
    fine_shape: Shape | None = None
    seed: int
    design: Design = "random"
    prior: Prior
    prior_name: str | None = None
    least_wells: int = 0  # of the dataset that it appends to

    @classmethod
    def default(cls, kind: Kind, shape: Shape, seed: int) -> Plan:
        return cls(kind=kind, cases=1, shape=shape, seed=seed, prior=read_prior(kind))

    @property
    def command(self) -> str:
        options = {
            "cases": self.cases,
            "design": self.design,
            "prior": self.prior_name,
            "fine-grid": self.fine_shape and written(self.fine_shape),
            "grid": written(self.shape),
            "seed": self.seed,
        }
        given = (f"--{name} {value}" for name, value in options.items() if value is not None)
        return f"raygcs simulate {self.kind} {' '.join(given)}"

    @property
    def geometries(self) -> tuple[Geometry, ...]:
        return GEOMETRIES[self.kind]

    @property
    def spread_cases(self) -> int:
        """Those that follow the prior. An adaptive design focuses the others."""
        return self.cases - round(FOCUSED_SHARE * self.cases) * (self.design == "adaptive")

    def require_runnable(self) -> None:
        if self.fine_shape and np.less(self.fine_shape, self.shape).any():
            raise InputError(
                f"--fine-grid must be at least --grid, {written(self.shape)}, each way."
            )
        if self.design == "adaptive" and not self.prior.varied:
            raise InputError("--design adaptive needs a prior in which something varies.")
        self.grid(self.geometries[0], fine=True)

    def grid(self, geometry: Geometry, fine: bool = False) -> Grid:
        shape = (fine and self.fine_shape) or self.shape
        shape = shape if geometry == "box" else (shape[0], shape[-1])
        return make_grid(geometry, shape, self.prior, self.least_wells)

    def draw(self, realisation: int, point: np.ndarray | None = None) -> list[Case]:
        """The inputs for each geometry, on the grid that is simulated."""
        dimensions, cases = len(self.prior.varied), []
        point = random_point(self.seed, realisation, dimensions) if point is None else point
        for geometry in self.geometries:
            rng = np.random.default_rng([self.seed, realisation])
            rng.random(dimensions)  # the rock must not reuse the numbers of a random point
            grid, drawn = self.grid(geometry, fine=True), self.prior.at(point)
            if geometry == "radial":
                values = radial_values(drawn, rng, grid)
            else:
                values = layered_values(drawn, rng, grid, self.grid(self.geometries[0]))
            cases.append(make_case(grid, values, realisation, drawn, "the prior"))
        return cases

    def run(self, job: tuple[int, np.ndarray]) -> list[Case] | Rejection:
        finished = []
        for case in self.draw(*job):
            if isinstance(run := run_flow(case), Rejection):
                return run
            finished.append(
                coarsened(run, self.grid(run.grid.geometry)) if self.fine_shape else run
            )
        return finished
