"""Radial cases from Table 1 of the comparative study.

Rock is drawn on the published grid and averaged onto the one asked for, so a seed and a
realisation number name the same reservoir at every resolution.
"""

import numpy as np

from raygcs.physics.rock import porosity_from_permeability
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import Grid
from raygcs.schema.radial_grid import radial_grid
from raygcs.simulation.geology import PATTERNS

SCALARS = {
    "rate": (0.2, 2.0),
    "initial_pressure": (100.0, 300.0),
    "temperature": (35.0, 170.0),
    "swi": (0.1, 0.3),
    "vg_lambda": (0.3, 0.7),
}
UNIFORM = {"thickness": (12.5, 200.0), "log_perm_std": (0.2, 1.2)}
LOG_UNIFORM = {"mean_perm": (20.0, 1000.0), "length_z": (5.0, 60.0), "length_r": (200.0, 20_000.0)}
PATTERN_SHARES = (0.4, 0.25, 0.25, 0.1)
MAX_MATERIALS, MAX_ANISOTROPY = 6, 150.0
POROSITY_NOISE, LEAST_POROSITY = 0.005, 0.02
LEAST_PERFORATION = 12.0  # m
LEAST_ROW_SHARE = 0.05  # a thinner sliver only slows the simulator


def draw_radial_case(grid: Grid, seed: int, realisation: int) -> Case:
    rng = np.random.default_rng([seed, realisation])
    scalars = {name: rng.uniform(*span) for name, span in SCALARS.items()}
    drawn = {name: rng.uniform(*span) for name, span in UNIFORM.items()}
    drawn |= {name: np.exp(rng.uniform(*np.log(span))) for name, span in LOG_UNIFORM.items()}
    drawn["pattern"] = rng.choice(len(PATTERNS), p=PATTERN_SHARES)
    drawn["materials"] = rng.integers(1, MAX_MATERIALS + 1).item()
    drawn["perforation_length"] = rng.uniform(LEAST_PERFORATION, drawn["thickness"])
    drawn["perforation_top"] = rng.uniform(0, drawn["thickness"] - drawn["perforation_length"])

    rock = _rock(rng, grid, drawn)
    perforation = np.zeros(grid.shape, bool)
    perforation[:, 0] = _open_rows(grid, drawn, rock["active"][:, 0])
    parameters = {name: float(value) for name, value in drawn.items()}
    return make_case(grid, scalars | rock | {"perforation": perforation}, realisation, parameters)


def _rock(rng: np.random.Generator, grid: Grid, drawn: dict[str, float]) -> dict[str, np.ndarray]:
    fine = radial_grid()
    z, r = fine.centres
    pattern = PATTERNS[int(drawn["pattern"])](rng, z, r, drawn["length_z"], drawn["length_r"])
    log_perm = np.log(drawn["mean_perm"]) + drawn["log_perm_std"] * pattern
    porosity = porosity_from_permeability(np.exp(log_perm))
    porosity = np.maximum(porosity + rng.normal(0, POROSITY_NOISE, fine.shape), LEAST_POROSITY)

    # A material is a band of permeability with its own ratio of horizontal to vertical.
    materials = int(drawn["materials"])
    bands = np.quantile(log_perm[z < drawn["thickness"]], np.arange(1, materials) / materials)
    log_ratio = rng.uniform(0, np.log(MAX_ANISOTROPY), materials)[np.digitize(log_perm, bands)]

    z_edges, r_edges = (np.array(edges) for edges in grid.edges)
    heights = _overlaps(np.minimum(z_edges, drawn["thickness"]), np.array(fine.edges[0]))
    widths = _overlaps(r_edges, np.array(fine.edges[1]))
    area = np.outer(heights.sum(axis=1), widths.sum(axis=1)).clip(min=1e-12)

    def averaged(field: np.ndarray) -> np.ndarray:
        return np.asarray(heights @ field @ widths.T / area)

    # The base may cut a row. That row's rock is scaled by its share, as net-to-gross is.
    share = (heights.sum(axis=1) / np.diff(z_edges))[:, None]
    return {
        "active": np.broadcast_to(share >= LEAST_ROW_SHARE, grid.shape),
        "perm_h": share * np.exp(averaged(log_perm)),
        "perm_v": share * np.exp(averaged(log_perm - log_ratio)),
        "porosity": share * averaged(porosity),
    }


def _open_rows(grid: Grid, drawn: dict[str, float], active: np.ndarray) -> np.ndarray:
    """Rows whose rock is at least half perforated, and always the one perforated most."""
    edges = np.minimum(grid.edges[0], drawn["thickness"])
    interval = drawn["perforation_top"] + np.array([0, drawn["perforation_length"]])
    opened = _overlaps(edges, interval)[:, 0] * active
    return np.asarray(active & ((opened >= np.diff(edges) / 2) | (opened == opened.max())))


def _overlaps(edges: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The length that each cell of `edges` shares with each cell of `other`."""
    shared = np.minimum.outer(edges[1:], other[1:]) - np.maximum.outer(edges[:-1], other[:-1])
    return np.asarray(shared.clip(min=0))
