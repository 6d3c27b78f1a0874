"""A well's permeability and porosity against depth, from a CSV or LAS file."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import lasio
import numpy as np

from raygcs.errors import InputError, unknown
from raygcs.files import read_text
from raygcs.site.sheets import MAX_BYTES, Cell, Sheet
from raygcs.site.units import Measure

# The usual names of each curve.
CURVES = {
    "depth": ("tvd", "depth", "dept"),
    "permeability": ("permeability", "perm", "permx", "k", "kint", "klogh"),
    "porosity": ("porosity", "poro", "por", "phi", "phie", "phif", "phit"),
}
MEASURES = {
    "depth": Measure("m", 0, 15_000),
    "permeability": Measure("mD", 0, 1e6),
    "porosity": Measure("", -0.1, 0.7),  # a computed curve dips below zero in tight rock
}


@dataclass(frozen=True, eq=False)
class Log:
    path: Path
    curves: Mapping[str, np.ndarray]  # (2, sample): depths, and the values there


def read_log(path: Path, chosen: Mapping[str, str]) -> Log:
    """`chosen` names the columns whose names are not usual."""
    read = _las if path.suffix.lower() == ".las" else _csv
    samples: dict[str, list[tuple[float, float]]] = {}
    for row in read(path, chosen):
        if len(row) > ("depth" in row):
            if "depth" not in row:
                raise InputError(f"{next(iter(row.values())).place} has no depth.")
            depth = row.pop("depth").number(MEASURES["depth"])
            for curve, cell in row.items():
                samples.setdefault(curve, []).append((depth, cell.number(MEASURES[curve])))
    if not samples:
        raise InputError(f"{path} has no values of permeability or porosity.")
    return Log(path, {curve: np.array(pairs).T for curve, pairs in samples.items()})


def _csv(path: Path, chosen: Mapping[str, str]) -> list[dict[str, Cell]]:
    sheet = Sheet(path)
    columns = _columns(sheet.columns, chosen, sheet.heading)
    return [{k: row[name] for k, name in columns.items() if name in row} for row in sheet.rows()]


def _las(path: Path, chosen: Mapping[str, str]) -> list[dict[str, Cell]]:
    text = read_text(path, MAX_BYTES, errors="replace")  # its headers are often not UTF-8
    try:
        curves = {curve.mnemonic.lower(): curve for curve in lasio.read(io.StringIO(text)).curves}
    except Exception as error:  # lasio has no error of its own for most faults
        cause = " ".join(str(error).split())[-200:]
        raise InputError(f"{path} cannot be read as LAS: {cause}") from None
    used = {k: curves[name] for k, name in _columns(list(curves), chosen, str(path)).items()}
    return [
        {
            k: Cell(str(curve.data[i]), curve.unit, f"{path}, at depth {depth}: {curve.mnemonic}")
            for k, curve in used.items()
            if str(curve.data[i]) != "nan"
        }
        for i, depth in enumerate(used["depth"].data)
    ]


def _columns(present: Sequence[str], chosen: Mapping[str, str], place: str) -> dict[str, str]:
    found = {}
    for curve, usual in CURVES.items():
        names = ["_".join(chosen[curve].lower().split())] if curve in chosen else usual
        if len(matches := [name for name in names if name in present]) > 1 and curve != "depth":
            raise InputError(
                f"{place}: {' and '.join(matches)} could both be the {curve}. Choose one with "
                f"`{curve}: {matches[0]}` beside the log's file."
            )
        if matches:
            found[curve] = matches[0]
        elif curve in chosen:
            raise InputError(f"{place}: {unknown('column', names[0], list(present))}")
    if "depth" not in found or len(found) < 2:
        raise InputError(
            f"{place}: a log needs depth, and permeability or porosity. Its columns are "
            f"{', '.join(present)[:200] or 'none'}. Name them beside the log's file, as in "
            "`permeability: KAIR`."
        )
    return found
