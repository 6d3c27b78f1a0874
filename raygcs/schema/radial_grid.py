"""The published radial grid and report times, and coarser grids over the same domain."""

import numpy as np

from raygcs.schema.grid import Grid

ROWS, RINGS, TIMES = 96, 200, 24
HEIGHT, WELL_RADIUS = 200.0, 0.1  # m
FIRST_RING, RING_GROWTH, TIME_GROWTH = 3.5938, 1.035012, 1.421245


def radial_grid(rows: int = ROWS, rings: int = RINGS) -> Grid:
    """200 m by 100 km, reported from 1 day to 30 years. At 96×200 it is the published grid."""
    ring = np.linspace(0, RINGS, rings + 1)
    r_edges = WELL_RADIUS + FIRST_RING * (RING_GROWTH**ring - 1) / (RING_GROWTH - 1)
    return Grid(
        edges=(tuple(np.linspace(0, HEIGHT, rows + 1)), tuple(r_edges)),
        time=tuple(np.cumsum(TIME_GROWTH ** np.arange(TIMES))),
    )
