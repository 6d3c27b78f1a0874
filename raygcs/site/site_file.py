"""Read a site file, or refuse it by its line."""

from pathlib import Path

import numpy as np

from raygcs.errors import InputError, unknown
from raygcs.files import local_path
from raygcs.site import outline
from raygcs.site.description import FRACTURE_SHARE, RISKS, SIDES, Risk, Site, Well
from raygcs.site.distributions import Distribution, read_distribution
from raygcs.site.entries import Entry
from raygcs.site.logs import CURVES, Log, read_log
from raygcs.site.quantities import DEPTH, POSITION, QUANTITIES, RATE, REQUIRED
from raygcs.site.sheets import read_date
from raygcs.site.units import Measure

TOLERANCE, TOLERANCES = 0.05, Measure("", 0.001, 0.5)
MOST_WELLS = {"wells": 20, "legacy_wells": 2000, "observation_wells": 200}
MOST_LOGS, MOST_CORNERS = 20, 1000
OTHERS = ("name", *MOST_WELLS, "logs", "boundary", "closed_sides", "tolerance", "start")


def read_site(location: str | Path) -> Site:
    path = local_path(location)
    given = Entry.read(path).keyed([*QUANTITIES, *OTHERS], [*REQUIRED, "wells"])
    stated = {name: _quantity(name, entry) for name, entry in given.items() if name in QUANTITIES}
    _require_room_to_inject(stated, given)

    def listed(key: str, most: int) -> list[Entry]:
        return given[key].listed(most) if key in given else []

    wells = {
        key: tuple(_well(entry, key == "wells") for entry in listed(key, most))
        for key, most in MOST_WELLS.items()
    }
    if not (injectors := wells["wells"]):
        raise InputError(f"{given['wells'].place} must list an injector with its rate.")
    named: dict[str, Well] = {}
    for well in (well for group in wells.values() for well in group):
        if named.setdefault(well.name.casefold(), well) is not well:
            raise InputError(f"{well.place} is a second well named {well.name!r}.")
    return Site(
        path=path,
        name=given["name"].name if "name" in given else path.stem,
        stated=stated,
        places={key: entry.place for key, entry in given.items()},
        **wells,
        logs=_logs(listed("logs", MOST_LOGS), named),
        boundary=_boundary(given["boundary"], injectors) if "boundary" in given else None,
        closed_sides=tuple(map(_side, listed("closed_sides", len(SIDES)))),
        tolerances=_tolerances(given.get("tolerance")),
        start=read_date(given["start"].text, given["start"].place) if "start" in given else None,
    )


def _quantity(name: str, entry: Entry) -> Distribution:
    quantity = QUANTITIES[name]
    if not quantity.fixed:
        return read_distribution(entry, quantity.measure, quantity.log)
    if (value := entry.number(quantity.measure)) % 1 and name == "layers":
        raise InputError(f"{entry.place} must be a whole number.")
    return Distribution.fixed(value)


def _require_room_to_inject(stated: dict[str, Distribution], given: dict[str, Entry]) -> None:
    if "pressure" in stated and "pressure_gradient" in stated:
        raise InputError(f"{given['pressure'].place} and pressure_gradient say the same. Keep one.")
    usual = {name: float(each.at(0.5)) for name, each in stated.items()}
    gradient = usual.get("pressure_gradient") or QUANTITIES["pressure_gradient"].default or 0
    pressure = usual.get("pressure", gradient * usual["depth"])
    if (allowed := FRACTURE_SHARE * usual["fracture_gradient"] * usual["depth"]) <= pressure:
        raise InputError(
            f"{given['fracture_gradient'].place} allows {allowed:.0f} bar, and the reservoir is at "
            f"{pressure:.0f} bar before injection. Check both."
        )


def _well(entry: Entry, injects: bool) -> Well:
    measures = {"x": POSITION, "y": POSITION}
    measures |= {"rate": RATE, "top": DEPTH, "bottom": DEPTH} if injects else {}
    given = entry.keyed(["name", *measures], ["rate"] if injects else ["name", "x", "y"])
    name = given.pop("name").name if "name" in given else entry.key
    numbers = {"x": 0.0, "y": 0.0} | {key: given[key].number(measures[key]) for key in given}
    if numbers.get("top", 0) >= numbers.get("bottom", np.inf):
        raise InputError(f"{entry.place} has its top below its bottom. Both are depths.")
    return Well(name, entry.place, **numbers)


def _logs(entries: list[Entry], wells: dict[str, Well]) -> tuple[tuple[Well, Log], ...]:
    found = []
    for entry in entries:
        given = entry.keyed(["well", "file", *CURVES], ["well", "file"])
        if (name := given["well"].name).casefold() not in wells:
            known = [well.name for well in wells.values()]
            raise InputError(f"{given['well'].place} is an {unknown('well', name, known)}")
        path = entry.path.parent / Path(given["file"].text.replace("\\", "/")).expanduser()
        if not path.is_file():
            raise InputError(f"{given['file'].place} is {path}, and there is no such file.")
        chosen = {curve: given[curve].text for curve in CURVES if curve in given}
        found.append((wells[name.casefold()], read_log(path, chosen)))
    return tuple(found)


def _boundary(entry: Entry, injectors: tuple[Well, ...]) -> np.ndarray:
    positions = np.array([(well.x, well.y) for well in injectors])
    if entry.is_text:
        corners = outline.circle(positions.mean(axis=0), entry.number(Measure("m", 10, 1e6)))
    else:
        points = (each.keyed(["x", "y"], ["x", "y"]) for each in entry.listed(MOST_CORNERS))
        corners = np.array([[point[axis].number(POSITION) for axis in "xy"] for point in points])
        if len(corners) < 3 or outline.crosses_itself(corners):
            raise InputError(f"{entry.place} must list three or more corners, in order around it.")
    for well, inside in zip(injectors, outline.holds(corners, positions), strict=True):
        if not inside:
            raise InputError(f"{well.place} lies outside the boundary.")
    return corners


def _side(entry: Entry) -> str:
    if (side := entry.text.lower()) not in SIDES:
        raise InputError(f"{entry.place} is an {unknown('side', side[:80], list(SIDES))}")
    return side


def _tolerances(entry: Entry | None) -> dict[Risk, float]:
    if entry and entry.is_text:
        return dict.fromkeys(RISKS, entry.number(TOLERANCES))
    given = entry.keyed(RISKS) if entry else {}
    return {risk: given[risk].number(TOLERANCES) if risk in given else TOLERANCE for risk in RISKS}
