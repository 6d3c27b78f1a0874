"""A run's cells and rock, from its EGRID and INIT files."""

import numpy as np

from raygcs.data.eclipse.files import Arrays, RunFiles, texts
from raygcs.data.eclipse.units import FOOT, Units, units_of
from raygcs.errors import InputError

LEAST_SIZE, LEAST_POROSITY = 1e-3, 1e-9  # m, for a layer that pinches out; a fraction
RADIAL = 26  # its flag's place in GRIDHEAD


def read_edges(files: RunFiles) -> list[np.ndarray]:
    """Along z, y and x, from each layer's mean thickness and each line of cells' mean width."""
    grid = files.arrays(".EGRID", ["GRIDHEAD", "COORD", "ZCORN", "ENDGRID"], ["GRIDUNIT"])
    head, place = grid["GRIDHEAD"], f"{files}.EGRID"
    nx, ny, nz = head[1:4].tolist()
    if head[RADIAL] or grid["COORD"].size != 6 * (nx + 1) * (ny + 1):
        raise InputError(f"{place} is not one Cartesian or corner-point grid.")
    if grid["ZCORN"].size != 8 * nx * ny * nz:
        raise InputError(f"{place} does not hold the corners of {nx}×{ny}×{nz} cells.")
    scale = FOOT if texts(grid.get("GRIDUNIT", np.array([""])))[0] == "FEET" else 1
    pillars = grid["COORD"].reshape(ny + 1, nx + 1, 2, 3).mean(axis=2, dtype=float)[..., :2]
    surfaces = grid["ZCORN"].reshape(nz, 2, -1).mean(axis=2, dtype=float)
    sizes = [
        np.abs(surfaces[:, 1] - surfaces[:, 0]),
        np.linalg.norm(np.diff(pillars, axis=0), axis=-1).mean(axis=1),
        np.linalg.norm(np.diff(pillars, axis=1), axis=-1).mean(axis=0),
    ]
    return [np.r_[0, np.cumsum((scale * size).clip(min=LEAST_SIZE))] for size in sizes]


class Rock:
    """`values` are a case's static fields, flat and over all cells, with absolute depths."""

    def __init__(self, files: RunFiles, cells: int) -> None:
        needed = ["INTEHEAD", "PORV", "DEPTH", "PORO", "PERMX", "PERMY", "PERMZ"]
        init, place = files.arrays(".INIT", needed, ["NTG"]), f"{files}.INIT"
        self.units: Units = units_of(init["INTEHEAD"], place)
        if init["PORV"].size != cells:
            raise InputError(f"{place} has {init['PORV'].size:,} cells; the .EGRID has {cells:,}.")
        self.active = init["PORV"] > 0

        def field(keyword: str) -> np.ndarray:
            return self.on_all_cells(init, keyword, place)

        net = field("NTG") if "NTG" in init else 1
        porosity = (field("PORO") * net).clip(min=LEAST_POROSITY)
        self.values = {
            "active": self.active,
            "perm_h": field("PERMX") * net,
            "perm_y": field("PERMY") * net,
            "perm_v": field("PERMZ"),
            "porosity": porosity,
            "cell_depth": field("DEPTH") * self.units.length,
            "cell_volume": init["PORV"] * self.units.liquid / porosity,
        }

    def on_all_cells(self, arrays: Arrays, keyword: str, place: object) -> np.ndarray:
        if (size := arrays[keyword].size) != (expected := self.active.sum()):
            raise InputError(
                f"{place}: {keyword} has {size:,} values for {expected:,} active cells. Are the "
                "files of one run?"
            )
        values = np.zeros(self.active.shape)
        values[self.active] = arrays[keyword]
        return values
