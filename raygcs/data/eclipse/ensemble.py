"""Runs on one grid and one set of report days, as checked cases."""

import glob
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path

import numpy as np

from raygcs import progress
from raygcs.data.eclipse.files import RESULTS, Arrays, RunFiles, require_keywords
from raygcs.data.eclipse.rock import Rock, read_edges
from raygcs.data.eclipse.wells import Schedule
from raygcs.errors import InputError
from raygcs.schema.case import Case, make_case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES, Split
from raygcs.schema.wells import with_shut_in_pressure

SOLUTION = ("PRESSURE", "SGAS", "SWAT", "TEMP")
OIL, GAS, PHASES = 1, 4, 14  # bits of one entry in INTEHEAD


def runs_at(path: Path) -> list[RunFiles]:
    """The run that a file belongs to, or all under a folder, with `real-2` before `real-10`."""
    if path.is_file():
        return [RunFiles.beside(path)] if path.suffix.upper() in (*RESULTS, ".DATA") else []
    by_base = defaultdict(list)
    # Unlike Path.rglob, this follows links to folders and skips hidden files.
    for name in sorted(glob.glob("**/*", root_dir=path, recursive=True), key=_by_number):  # noqa: PTH207
        by_base[(path / name).with_suffix("")].append(path / name)
    runs = (RunFiles(base, tuple(paths)) for base, paths in by_base.items())
    return [run for run in runs if any(file.suffix.upper() in RESULTS for file in run.paths)]


def _by_number(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


class Ensemble:
    """Grids and days are compared on opening; values are checked as the cases are read."""

    def __init__(self, runs: Sequence[RunFiles], least_wells: int = 0) -> None:
        self.runs, self.path = runs, runs[0].base
        self.splits: list[Split] = ["train"] * len(runs)
        self._schedules: list[Schedule] = []
        for files in progress.counted("Checking", runs, len(runs)):
            edges = read_edges(files)
            self._schedules.append(schedule := Schedule(files))
            grid = _grid(edges, schedule.days, files)
            if files is runs[0]:
                self.grid = grid
            _require_alike(grid, files, self.grid, runs[0])
        wells = max(least_wells, *(len(schedule.wells) for schedule in self._schedules))
        self.grid = Grid.parse(self.grid.model_dump() | {"wells": wells}, self.path)
        self.variables = tuple(self._case(0).values)

    @property
    def origins(self) -> list[dict[str, object]]:
        """Which run each case is, and the names of its wells."""
        root = commonpath([files.base.parent for files in self.runs])
        return [
            {"run": files.base.relative_to(root).as_posix(), "wells": list(schedule.wells)}
            for files, schedule in zip(self.runs, self._schedules, strict=True)
        ]

    def __iter__(self) -> Iterator[Case]:
        for index, files in enumerate(self.runs):
            case = self._case(index)
            if ("temperature" in case) != ("temperature" in self.variables):
                raise InputError(f"Only one of {files}.UNRST and {self.path}.UNRST holds TEMP.")
            yield case

    def _case(self, index: int) -> Case:
        files, schedule, grid = self.runs[index], self._schedules[index], self.grid
        rock = Rock(files, int(np.prod(grid.shape)))
        depths = rock.values["cell_depth"]
        top = np.flatnonzero(rock.active)[depths[rock.active].argmin()]
        pressure, saturation, initial = _solution(files, rock)

        as_box = (grid.shape[0], -1, grid.shape[-1])
        numbers = schedule.numbers(depths.reshape(as_box).shape).ravel() * rock.active
        values = rock.values | schedule.values(grid.wells) | initial
        values |= {
            "cell_depth": depths - depths[top],
            "perforation": numbers > 0,
            "initial_pressure": pressure[0, top],
            "initial_saturation": saturation[0],
            "saturation": saturation[1:],
            "pressure_buildup": pressure[1:] - pressure[0],
        }
        if grid.wells:
            values["well_number"] = numbers
        if grid.geometry == "section":
            del values["perm_y"]
        shaped = {name: np.reshape(v, VARIABLES[name].shape(grid)) for name, v in values.items()}
        case = make_case(grid, shaped, index, {"datum_depth": float(depths[top])}, str(files))
        if not grid.wells:
            return case
        rock_pressure = pressure[1:].reshape(-1, *grid.shape)
        filled = with_shut_in_pressure(case, case["well_pressure"], rock_pressure)
        return replace(case, values={**case.values, "well_pressure": filled})


def _solution(files: RunFiles, rock: Rock) -> tuple[np.ndarray, np.ndarray, Arrays]:
    """Pressure and gas saturation as (report, cell), and the mean initial temperature if known."""
    pressures, saturations, initial = [], [], {}
    for report in files.reports(SOLUTION):
        place = f"{files}.UNRST, day {report['DAY']:g}"
        if "SWAT" in report and report["INTEHEAD"][PHASES] & (OIL | GAS) == GAS:
            report.setdefault("SGAS", 1 - report["SWAT"])  # a gas–water run may hold only this
        require_keywords(report, ("PRESSURE", "SGAS"), place)
        pressures.append(rock.on_all_cells(report, "PRESSURE", place) * rock.units.pressure)
        saturations.append(rock.on_all_cells(report, "SGAS", place))
        if "TEMP" in report and not report["DAY"]:
            initial["temperature"] = rock.units.celsius(report["TEMP"].mean(dtype=float))
    saturations[0] = saturations[0].clip(0, 1)
    return np.array(pressures), np.array(saturations), initial


def _grid(edges: list[np.ndarray], days: np.ndarray, files: RunFiles) -> Grid:
    z, y, x = (axis.tolist() for axis in edges)
    section = {"geometry": "section", "edges": (z, x), "width": y[-1]}
    space = section if len(y) == 2 else {"geometry": "box", "edges": (z, y, x)}
    return Grid.parse(space | {"time": days.tolist()}, str(files))


def _require_alike(grid: Grid, files: RunFiles, first: Grid, first_files: RunFiles) -> None:
    cure = "All runs of a dataset share their grid and report dates."
    if not grid.same_cells(first):
        ours, theirs = ("×".join(map(str, each.shape)) for each in (grid, first))
        cause = (
            "cells of other sizes than" if ours == theirs else f"{ours} cells, against {theirs} in"
        )
        raise InputError(f"{files}.EGRID has a grid with {cause} {first_files}.EGRID. {cure}")
    if not grid.matches(first):
        pairs = zip(grid.time, first.time, strict=False)
        odd = [f"day {a:g} in place of {b:g}" for a, b in pairs if not np.isclose(a, b, rtol=1e-5)]
        cause = odd[0] if odd else f"{len(grid.time)} reports in place of {len(first.time)}"
        raise InputError(
            f"{files}.UNRST has other report dates than {first_files}.UNRST: {cause}. {cure}"
        )
