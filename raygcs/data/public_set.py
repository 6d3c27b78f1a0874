"""The public radial CO2 dataset of Wen et al. (2022), decoded to physical units.

Its files are `{sg,dP}_{train,val,test}_{a,u}.pt`: inputs `a` (case, z, r, t, 12) and outputs `u`
(case, z, r, t), for saturation and for pressure build-up.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from raygcs.data.tensor_file import TensorFile
from raygcs.errors import InputError
from raygcs.schema.case import Case, make_case
from raygcs.schema.radial_grid import radial_grid
from raygcs.schema.variables import REQUIRED, Split, Target

FIELDS: dict[str, Target] = {"sg": "saturation", "dP": "pressure_buildup"}
SPLITS: dict[str, Split] = {"train": "train", "val": "validation", "test": "test"}
NAMES = "{sg,dP}_{train,val,test}_{a,u}.pt"
NAME = re.compile(r"(sg|dp)_(train|val|test)_([au])\.pt")
GRID = radial_grid()
OUTPUT_SHAPE = (*GRID.shape, len(GRID.time))
CHANNELS, STATIC_CHANNELS = 12, 9  # the last three are coordinates

DAILY_M3_PER_MT_A_YEAR = 1e9 / 365 / 1.862
# The channel of each scalar, and value = scale · stored + shift.
SCALARS = {
    "rate": (4, 2.7e6 / DAILY_M3_PER_MT_A_YEAR, 3e5 / DAILY_M3_PER_MT_A_YEAR),
    "temperature": (5, 150, 30),
    "initial_pressure": (6, 200, 100),
    "swi": (7, 0.2, 0.1),
    "vg_lambda": (8, 0.4, 0.3),
}
LOG_PERMEABILITY_SCALE = 15
PRESSURE_MEAN, PRESSURE_STD = 4.172939172019009, 18.772821433027488  # bar
SAME = 1e-5  # stored inputs are of order 1


@dataclass(frozen=True)
class _Files:
    """Of one field and one split."""

    inputs: TensorFile
    outputs: TensorFile | None
    normalised: bool

    def static(self, case: int) -> np.ndarray:
        return _static(self.inputs, case)

    def field(self, case: int) -> np.ndarray:
        assert self.outputs is not None
        values = np.moveaxis(self.outputs[case], -1, 0)
        return values * PRESSURE_STD + PRESSURE_MEAN if self.normalised else values


class PublicSet:
    """Whichever of the files a user has. Names, shapes and lengths are checked on opening."""

    grid = GRID

    def __init__(self, paths: Sequence[Path]) -> None:
        """Each path is one of the files, or a folder of them."""
        found = _by_name([file for path in paths for file in _files_at(path)])
        self.path = next(iter(found.values())).parent
        fields = [field for field in FIELDS if any(key[0] == field for key in found)]
        splits = [split for split in SPLITS if any(key[1] == split for key in found)]
        simulated = [f for f in fields if any(key[::2] == (f, "u") for key in found)]
        needed = [(f, s, "a") for f in simulated or fields[:1] for s in splits]
        needed += [(f, s, "u") for f in simulated for s in splits]
        if missing := ["_".join(key) + ".pt" for key in needed if key not in found]:
            raise InputError(
                f"{self.path} lacks {', '.join(missing)}. All cases of a dataset hold the same "
                "fields: add what is missing, or name only the files of one field or split."
            )
        self.variables = (*REQUIRED["radial"], *(FIELDS[field] for field in simulated))
        self._files = {
            split: {FIELDS[f]: _opened(found, f, split) for f in simulated or fields[:1]}
            for split in splits
        }
        self._orders = {split: _orders(list(self._files[split].values())) for split in splits}
        self.splits = [SPLITS[split] for split in splits for _ in self._orders[split][0]]

    def __iter__(self) -> Iterator[Case]:
        for split, by_field in self._files.items():
            first, *others = by_field.values()
            beside = [files.outputs.path.name for files in by_field.values() if files.outputs]
            place = " with ".join([str(first.inputs.path), *beside])
            for positions in zip(*self._orders[split], strict=True):
                stored = first.static(positions[0])
                for other, position in zip(others, positions[1:], strict=True):
                    if not np.allclose(stored, other.static(position), 0, SAME, equal_nan=True):
                        raise _other_cases(first, other)
                values = _decoded(stored)
                for (name, files), position in zip(by_field.items(), positions, strict=True):
                    if files.outputs is not None:
                        values[name] = files.field(position)
                yield make_case(GRID, values, place=f"{place}, case={positions[0]}")


def _files_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist.")
    if path.is_file():
        return [path]
    if files := [file for file in path.iterdir() if NAME.fullmatch(file.name.lower())]:
        return files
    raise InputError(
        f"{path} holds none of the public set's files, {NAMES}, and no run with an .EGRID file. "
        "Name array files one by one."
    )


def _by_name(paths: Sequence[Path]) -> dict[tuple[str, ...], Path]:
    found: dict[tuple[str, ...], Path] = {}
    for path in paths:
        if not (parts := NAME.fullmatch(path.name.lower())):
            raise InputError(f"{path} is not a file of the public set, which are named {NAMES}.")
        key = (parts[1].replace("dp", "dP"), parts[2], parts[3])
        if key in found:
            raise InputError(f"{found[key]} and {path} are the same part of the set. Name one.")
        found[key] = path
    return found


def _opened(found: dict[tuple[str, ...], Path], field: str, split: str) -> _Files:
    inputs = TensorFile(found[field, split, "a"], (*OUTPUT_SHAPE, CHANNELS))
    if (field, split, "u") not in found:
        return _Files(inputs, None, False)
    outputs = TensorFile(found[field, split, "u"], OUTPUT_SHAPE)
    if len(inputs) != len(outputs):
        raise InputError(
            f"{inputs.path} has {len(inputs)} cases but {outputs.path} has {len(outputs)}. "
            "Give the inputs and outputs of the same cases."
        )
    return _Files(inputs, outputs, field == "dP" and _is_normalised(inputs, outputs, split))


def _is_normalised(inputs: TensorFile, pressures: TensorFile, split: str) -> bool:
    """By what stands for 0 bar outside the reservoir, since files get renamed and cut down."""
    for case in range(len(inputs)):
        padding = pressures[case][_static(inputs, case)[..., 0] == 0]
        if padding.size:
            for normalised, zero in ((False, 0), (True, -PRESSURE_MEAN / PRESSURE_STD)):
                if abs(np.median(padding) - zero) < 1e-3:
                    return normalised
            break
    return split != "test"  # as published


def _static(inputs: TensorFile, case: int) -> np.ndarray:
    return inputs[case, :, :, 0, :STATIC_CHANNELS]


def _orders(files: list[_Files]) -> list[list[int]]:
    """For each field's files, where the first one's cases are. Their order is not documented."""
    first, *others = files
    orders = [list(range(len(first.inputs)))]
    for other in others:
        ours, theirs = (_marks(each.inputs) for each in (first, other))
        if ours.shape != theirs.shape:
            raise _other_cases(first, other)
        order = np.arange(len(ours))
        if not np.allclose(ours, theirs, 0, SAME, equal_nan=True):
            order[np.lexsort(ours.T)] = np.lexsort(theirs.T)
        if not np.allclose(ours, theirs[order], 0, SAME, equal_nan=True):
            raise _other_cases(first, other)
        orders.append(order.tolist())
    return orders


def _marks(inputs: TensorFile) -> np.ndarray:
    """(case, channel): the inputs of the first cell, which tell the cases apart."""
    return np.stack([inputs[case, 0, 0, 0, :STATIC_CHANNELS] for case in range(len(inputs))])


def _other_cases(first: _Files, other: _Files) -> InputError:
    return InputError(
        f"{first.inputs.path} and {other.inputs.path} hold different cases. Make a dataset for "
        "each field, by naming sg_*.pt and then dP_*.pt."
    )


def _decoded(stored: np.ndarray) -> dict[str, np.ndarray]:
    active = stored[..., 0] != 0
    with np.errstate(over="ignore"):  # refused by name once the case is made
        perm_h, perm_v = (np.exp(LOG_PERMEABILITY_SCALE * stored[..., axis]) for axis in (0, 1))
    inside = stored[np.unravel_index(np.argmax(active), active.shape)]
    return {name: scale * inside[at] + shift for name, (at, scale, shift) in SCALARS.items()} | {
        "active": active,
        "perm_h": perm_h,
        "perm_v": perm_v,
        "porosity": stored[..., 2],
        "perforation": stored[..., 3],
    }
