"""The grid that `--grid` names."""

import re

import numpy as np

from raygcs.errors import InputError
from raygcs.schema.grid import AXES, Geometry, Grid
from raygcs.schema.radial_grid import RINGS, ROWS, radial_grid
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.simulation.prior import Prior

Shape = tuple[int, ...]
# The default, the least and the most cells along each axis.
SHAPES: dict[Geometry, tuple[Shape, Shape, Shape]] = {
    "radial": ((24, 48), (1, 4), (ROWS, RINGS)),
    "section": ((20, 100), (1, 3), (200, 2000)),
    "box": ((10, 24, 24), (1, 3, 3), (50, 200, 200)),
}
EARLY_REPORTS, REPORT_EVERY = (1, 2), 5  # years
# Of a radial prior that states its times: shares of the longest injection, then of the monitoring.
INJECTING = np.r_[0.004, 0.012, 0.04, 0.12, 0.4, 1:13] / 12
MONITORING = np.array([0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1])


def written(shape: Shape) -> str:
    return "x".join(map(str, shape))


def parse_shape(text: str | None, geometry: Geometry, option: str = "--grid") -> Shape:
    default, least, most = SHAPES[geometry]
    if text is None:
        return default
    counts, order = re.split(r"[xX×]", text), " by ".join(AXES[geometry])
    if len(counts) != len(default) or not all(re.fullmatch(r"\s*\d{1,9}\s*", n) for n in counts):
        raise InputError(
            f"{option} is {text!r}; write the cells {order}, such as {written(default)}."
        )
    shape = tuple(map(int, counts))
    if not all(low <= n <= high for low, n, high in zip(least, shape, most, strict=True)):
        raise InputError(
            f"{option} is {text}; give {order}, from {written(least)} to {written(most)}."
        )
    return shape


def make_grid(geometry: Geometry, shape: Shape, prior: Prior, least_wells: int = 0) -> Grid:
    """Reports go on until the longest injection has had its monitoring."""
    most = {name: prior.extent(name)[1] for name in prior.values}
    if geometry == "radial":
        return _radial(shape, most)
    if most["wells"] > shape[-1]:
        raise InputError(
            f"{most['wells']:g} wells need as many cells along x. Give a finer --grid."
        )
    sizes = {"z": most["thickness"], "y": most["size_y"], "x": most["size_x"]}
    end = most["injection_time"] + most["monitoring_time"]
    years = np.r_[EARLY_REPORTS, REPORT_EVERY : end + REPORT_EVERY - 1e-9 : REPORT_EVERY]
    cells = zip(AXES[geometry], shape, strict=True)
    values = {
        "geometry": geometry,
        "edges": [np.linspace(0, sizes[axis], count + 1).tolist() for axis, count in cells],
        "time": (years * DAYS_PER_YEAR).tolist(),
        "width": sizes["y"] if geometry == "section" else 1,
        "wells": max(least_wells, int(most["wells"])),
    }
    return Grid.parse(values, "--grid")


def _radial(shape: Shape, most: dict[str, float]) -> Grid:
    grid = radial_grid(*shape)
    if "injection_time" not in most:
        return grid
    injection, monitoring = most["injection_time"], most.get("monitoring_time", 0)
    years = np.unique(np.r_[injection * INJECTING, injection + monitoring * MONITORING])
    return Grid(edges=grid.edges, time=tuple(years * DAYS_PER_YEAR))
