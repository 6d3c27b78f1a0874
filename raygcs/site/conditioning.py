"""Make a realisation's rock agree with well logs, by kriging what it misses them by."""

from collections.abc import Mapping, Sequence

import numpy as np

from raygcs.schema.grid import Grid
from raygcs.simulation.layered_model import POROSITY_RANGE
from raygcs.site.logs import Log

FIELDS = {"permeability": ("perm_h", "perm_y", "perm_v"), "porosity": ("porosity",)}
LEAST = {"permeability": 1e-4, "porosity": POROSITY_RANGE[0]}
NUGGET = 1e-8

Column = tuple[int, ...]


def conditioned(
    values: Mapping[str, np.ndarray],
    grid: Grid,
    logs: Sequence[tuple[Column, Log]],
    site: Mapping[str, float],
) -> dict[str, np.ndarray]:
    """A logged cell gets the mean of the log's samples in it. The logarithm of that change fades
    with distance, over the site's correlation lengths."""
    found, z = dict(values), grid.centres[0]
    vertical = np.exp(-np.abs(z[:, None] - z) / site["length_z"])
    for curve, names in FIELDS.items():
        logged = _cell_means(values, grid, logs, curve, site)
        if not logged:
            continue
        cells = tuple(np.array(list(logged)).T)
        misses = np.log(np.array(list(logged.values())) / values[names[0]][cells])
        lateral = np.exp(-_distances(grid, cells[1:]) / site["length_h"])  # (*lateral, logged)
        among = vertical[np.ix_(cells[0], cells[0])] * lateral[cells[1:]]
        weights = np.linalg.solve(among + NUGGET * np.eye(len(misses)), misses)
        factor = np.exp(np.tensordot(vertical[:, cells[0]] * weights, lateral, (1, -1)))
        found |= {name: values[name] * factor for name in names if name in values}
    return found | {"porosity": found["porosity"].clip(max=POROSITY_RANGE[1])}


def _cell_means(
    values: Mapping[str, np.ndarray],
    grid: Grid,
    logs: Sequence[tuple[Column, Log]],
    curve: str,
    site: Mapping[str, float],
) -> dict[tuple[int, ...], float]:
    edges = np.minimum(grid.edges[0], site["model_thickness"])
    shares, means = np.diff(edges) / np.diff(grid.edges[0]), {}  # the base may cut a row
    for column, log in (each for each in logs if curve in each[1].curves):
        depths, samples = log.curves[curve]
        sunk = (
            values["cell_depth"][0, *column] - grid.centres[0][0] if "cell_depth" in values else 0
        )
        bins = site["model_top"] + sunk + edges
        counts, sums = (np.histogram(depths, bins, weights=w)[0] for w in (None, samples))
        for row in (
            row for row in range(len(counts)) if counts[row] and values["active"][row, *column]
        ):
            means[row, *column] = shares[row] * max(sums[row] / counts[row], LEAST[curve])
    return means


def _distances(grid: Grid, columns: tuple[np.ndarray, ...]) -> np.ndarray:
    places = np.meshgrid(*grid.centres[1:], indexing="ij")
    return np.asarray(np.sqrt(sum((axis[..., None] - axis[columns]) ** 2 for axis in places)))
