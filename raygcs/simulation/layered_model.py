"""Sections and boxes of alternating aquifers and aquitards (section 3.1 of the paper on
dimension-adaptive uncertainty). Everything is drawn in 3D; a section is one slab of that."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from raygcs.schema.grid import Grid, overlaps
from raygcs.schema.variables import VARIABLES
from raygcs.simulation.fractures import fracture_permeability
from raygcs.simulation.parameters import pressure_limit
from raygcs.simulation.random_field import exponential_field

Drawn = Mapping[str, float]
POROSITY_RANGE = (0.01, 0.45)
SLAB = 100.0  # m of rock that a section's cells average, unless it is a box's
WELL_LIKENESS = 4.0  # Dirichlet's concentration, for the wells' shares of the rate


class Rock(NamedTuple):
    """What chance decides of it, each (z, y, x)."""

    pattern: np.ndarray  # of ln k, normal
    other: np.ndarray  # of what porosity does not share with it
    fractures: Sequence[np.ndarray | float]  # mD added along each axis


def layered_values(
    drawn: Drawn, rng: np.random.Generator, grid: Grid, stored: Grid
) -> dict[str, np.ndarray]:
    """A case's inputs on `grid`. Wells stand at the centres of `stored`'s cells, and a section
    that belongs to a stored box is the box's row of cells through the first well."""
    well_rng, *rock_rngs = rng.spawn(5)
    wells = _wells(well_rng, drawn, stored)
    z, *across, x = (np.array(edges) for edges in grid.edges)
    slab = drawn["size_y"] / stored.shape[1] if stored.geometry == "box" else SLAB
    y = across[0] if across else wells[0][0] + np.array([-slab, slab]) / 2
    return layered_inputs(drawn, grid, y, wells, _chance(rock_rngs, drawn, (z, y, x)))


def layered_inputs(
    drawn: Drawn, grid: Grid, y: np.ndarray, wells: tuple[np.ndarray, ...], rock: Rock
) -> dict[str, np.ndarray]:
    """`y` are the edges along that axis, and `wells` each one's y, x and share."""
    (z, *across, x), (well_y, well_x, shares) = map(np.array, grid.edges), wells
    # The bottom layer is an aquifer.
    layers = overlaps(z, np.linspace(0, drawn["thickness"], int(drawn["layers"]) + 1))[:, ::-1]
    aquifer = (layers[:, ::2].sum(axis=1) / np.diff(z))[:, None, None].clip(0, 1)
    fields = _rock(drawn, rock, aquifer)
    fields["cell_depth"] = grid.centres[0][:, None, None] + _structure(drawn, y, x)

    open_rows = layers[:, 0] >= min(np.diff(z)[-1] / 2, layers[:, 0].max()) * (1 - 1e-9)
    numbers, limits = np.zeros(fields["cell_depth"].shape), np.zeros(grid.wells)
    for well in range(len(shares)):
        column = grid.cell_at(1, well_y[well]) if across else 0, grid.cell_at(-1, well_x[well])
        numbers[open_rows, *column] = well + 1
        limits[well] = pressure_limit(drawn, fields["cell_depth"][open_rows.argmax(), *column])
    fields |= {"well_number": numbers, "perforation": numbers > 0, "active": np.ones(1)}

    values = {k: np.broadcast_to(v, numbers.shape).reshape(grid.shape) for k, v in fields.items()}
    values |= {k: np.array(v) for k, v in drawn.items() if k in VARIABLES and k not in values}
    values["regional_gradient"] *= drawn["open_west"] * drawn["open_east"]  # else it cannot flow
    values["pressure_limit"] = limits
    shares = np.pad(shares, (0, grid.wells - len(shares)))
    values["well_share"] = np.tile(shares, (len(grid.time), 1))
    absent = () if across else ("perm_y", "open_south", "open_north")
    return {name: value for name, value in values.items() if name not in absent}


def _wells(rng: np.random.Generator, drawn: Drawn, stored: Grid) -> tuple[np.ndarray, ...]:
    """Each one's y, x and share. No two share an x, so they stay apart in a section."""
    count = int(drawn["wells"])
    others = rng.uniform(drawn["well_margin"], 1 - drawn["well_margin"], (count - 1, 2))
    places = np.r_[[[drawn["well_y"], drawn["well_x"]]], others]
    y, x = (places * [drawn["size_y"], drawn["size_x"]]).T
    if stored.geometry == "box":
        y = stored.centres[1][stored.cell_at(1, y)]
    free = stored.centres[-1].tolist()
    x = np.array([free.pop(np.abs(np.subtract(free, wanted)).argmin()) for wanted in x])
    return y, x, rng.dirichlet([WELL_LIKENESS] * count)


def _chance(rngs: list[np.random.Generator], drawn: Drawn, edges: tuple[np.ndarray, ...]) -> Rock:
    lengths = drawn["length_z"], drawn["length_h"], drawn["length_h"]
    pattern, other = (exponential_field(rng, edges, lengths) for rng in rngs[:2])
    noise = rngs[2].standard_normal(pattern.shape)
    pattern = (1 - drawn["nugget"]) ** 0.5 * pattern + drawn["nugget"] ** 0.5 * noise
    return Rock(pattern, other, tuple(fracture_permeability(rngs[3], drawn, *edges[1:])))


def _rock(drawn: Drawn, rock: Rock, aquifer: np.ndarray) -> dict[str, np.ndarray]:
    """`aquifer` is each row's share that is not aquitard."""
    pattern, other, (extra_z, extra_y, extra_x) = rock
    relative = np.exp(drawn["log_perm_variance"] ** 0.5 * pattern)
    good, tight = relative * drawn["aquifer_perm"], relative * drawn["aquitard_perm"]
    resistance = aquifer / (drawn["anisotropy"] * good + extra_z)

    tie = drawn["porosity_correlation"]
    mean = aquifer * drawn["aquifer_porosity"] + (1 - aquifer) * drawn["aquitard_porosity"]
    varied = drawn["porosity_variance"] ** 0.5 * (tie * pattern + (1 - tie**2) ** 0.5 * other)
    # The entry pressure is the aquitards'. The aquifers' follows from it by Leverett's scaling.
    coarse, fine = (drawn[f"{k}_perm"] / drawn[f"{k}_porosity"] for k in ("aquifer", "aquitard"))
    leverett, mostly_aquifer = (fine / coarse) ** 0.5, aquifer > 0.5 - 1e-9
    return {
        "perm_h": aquifer * (good + extra_x) + (1 - aquifer) * tight,
        "perm_y": aquifer * (good + extra_y) + (1 - aquifer) * tight,
        "perm_v": 1 / (resistance + (1 - aquifer) / (drawn["anisotropy"] * tight)),
        "porosity": (mean + varied).clip(*POROSITY_RANGE),
        "entry_pressure": drawn["entry_pressure"] * np.where(mostly_aquifer, leverett, 1),
        "initial_saturation": drawn["initial_saturation"] * mostly_aquifer,
    }


def _structure(drawn: Drawn, y_edges: np.ndarray, x_edges: np.ndarray) -> np.ndarray:
    """(y, x): m below the datum of the top surface (eq. 13), with the dip about the middle."""
    y, x = np.meshgrid(*((e[1:] + e[:-1]) / 2 for e in (y_edges, x_edges)), indexing="ij")
    slope_y, slope_x = np.tan(np.radians([drawn["dip_y"], drawn["dip_x"]]))
    dip = slope_x * (x - drawn["size_x"] / 2) + slope_y * (y - drawn["size_y"] / 2)
    turns = 2 * np.pi / drawn["fold_wavelength"]
    return np.asarray(dip + drawn["fold_amplitude"] * np.sin(turns * x) * np.sin(turns * y))
