"""The comparative study's radial reservoirs.

Rock is drawn on the published grid and averaged onto the one asked for, so a seed and a
realisation number name the same reservoir at every resolution.
"""

from collections.abc import Mapping

import numpy as np

from raygcs.physics.rock import porosity_from_permeability
from raygcs.schema.grid import Grid, overlaps
from raygcs.schema.radial_grid import radial_grid
from raygcs.schema.variables import VARIABLES
from raygcs.simulation.parameters import pressure_limit
from raygcs.simulation.radial_patterns import PATTERNS

Drawn = Mapping[str, float]
POROSITY_NOISE, LEAST_POROSITY = 0.005, 0.02
LEAST_PERFORATION = 12.0  # m
LEAST_SHARE = 0.05  # of a row or ring; a thinner sliver only slows the simulator


def radial_values(
    drawn: dict[str, float], rng: np.random.Generator, grid: Grid
) -> dict[str, np.ndarray]:
    """A case's inputs. What is drawn on the way is added to `drawn`."""
    weights = np.array([drawn[f"{pattern.__name__}_weight"] for pattern in PATTERNS])
    drawn["pattern"] = float(rng.choice(len(PATTERNS), p=weights / weights.sum()))
    drawn["materials"] = float(rng.integers(1, int(drawn["max_materials"]) + 1))
    drawn["perforation_length"] = rng.uniform(LEAST_PERFORATION, drawn["thickness"])
    drawn["perforation_top"] = rng.uniform(0, drawn["thickness"] - drawn["perforation_length"])

    rock = _rock(rng, grid, drawn)
    return with_well(grid, drawn, rock, drawn["perforation_top"], drawn["perforation_length"])


def with_well(
    grid: Grid, drawn: Drawn, rock: dict[str, np.ndarray], top: float, length: float
) -> dict[str, np.ndarray]:
    """All inputs, for a well that is open over `length` from `top`."""
    perforation = np.zeros(grid.shape, bool)
    edges = np.minimum(grid.edges[0], drawn["thickness"])
    perforation[:, 0] = _open_rows(edges, top + np.array([0, length]), rock["active"][:, 0])
    values = {name: np.array(value) for name, value in drawn.items() if name in VARIABLES}
    if "limit_ratio" in drawn:
        values["pressure_limit"] = pressure_limit(drawn, grid.centres[0][perforation[:, 0]][0])
    return values | rock | {"perforation": perforation}


def _rock(rng: np.random.Generator, grid: Grid, drawn: dict[str, float]) -> dict[str, np.ndarray]:
    fine = radial_grid()
    z, r = fine.centres
    pattern = PATTERNS[int(drawn["pattern"])](rng, z, r, drawn["length_z"], drawn["length_r"])
    log_perm, porosity = fine_rock(drawn, pattern, rng.normal(0, POROSITY_NOISE, fine.shape))

    # A material is a band of permeability with its own ratio of horizontal to vertical.
    materials = int(drawn["materials"])
    bands = np.quantile(log_perm[z < drawn["thickness"]], np.arange(1, materials) / materials)
    log_ratios = rng.uniform(0, np.log(drawn["max_anisotropy"]), materials)
    return upscaled(grid, drawn, log_perm, log_ratios[np.digitize(log_perm, bands)], porosity)


def fine_rock(
    drawn: Drawn, pattern: np.ndarray, noise: np.ndarray | float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """ln k and porosity."""
    log_perm = np.log(drawn["mean_perm"]) + drawn["log_perm_std"] * pattern
    porosity = porosity_from_permeability(np.exp(log_perm)) + drawn.get("porosity_shift", 0)
    return log_perm, np.maximum(porosity + noise, LEAST_POROSITY)


def upscaled(
    grid: Grid, drawn: Drawn, log_perm: np.ndarray, log_ratio: np.ndarray, porosity: np.ndarray
) -> dict[str, np.ndarray]:
    """From the published grid. The ratio is of horizontal to vertical permeability."""
    fine = radial_grid()
    z_edges, r_edges = (np.array(edges) for edges in grid.edges)
    heights = overlaps(np.minimum(z_edges, drawn["thickness"]), np.array(fine.edges[0]))
    widths = overlaps(r_edges, np.array(fine.edges[1]))
    area = np.outer(heights.sum(axis=1), widths.sum(axis=1)).clip(min=1e-12)

    def averaged(field: np.ndarray) -> np.ndarray:
        return np.asarray(heights @ field @ widths.T / area)

    # The base may cut a row. That row's rock is scaled by its share, as net-to-gross is.
    share = (heights.sum(axis=1) / np.diff(z_edges))[:, None]
    # A closed boundary may cut a ring, which keeps the pore volume that lies within it.
    within = np.diff(np.minimum(r_edges, drawn.get("radius", np.inf)) ** 2) / np.diff(r_edges**2)
    return {
        "active": (share >= LEAST_SHARE) & (within >= LEAST_SHARE),
        "perm_h": share * np.exp(averaged(log_perm)),
        "perm_v": share * np.exp(averaged(log_perm - log_ratio)),
        "porosity": share * within * averaged(porosity),
    }


def _open_rows(edges: np.ndarray, interval: np.ndarray, active: np.ndarray) -> np.ndarray:
    """Rows whose rock is at least half perforated, and always the one perforated most."""
    opened = overlaps(edges, interval)[:, 0] * active
    return np.asarray(active & ((opened >= np.diff(edges) / 2) | (opened == opened.max())))
