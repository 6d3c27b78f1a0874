"""Measured pressures and saturations, from a CSV file."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from raygcs.errors import InputError, unknown
from raygcs.files import local_path
from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.site.description import Site, Well
from raygcs.site.probes import NOISE, Probe, Reading
from raygcs.site.quantities import DEPTH, PRESSURE
from raygcs.site.realisations import Reservoirs
from raygcs.site.sheets import Cell, Sheet, read_date
from raygcs.site.units import Measure

MOST_VALUES = 5000
MEASURES: dict[Reading, Measure] = {
    "pressure": PRESSURE,
    "buildup": Measure("bar", -50, 1000),
    "saturation": Measure("", -0.1, 1),
}
DEVIATIONS: dict[Reading, Measure] = {
    "pressure": Measure("bar", 1e-4, 100),
    "buildup": Measure("bar", 1e-4, 100),
    "saturation": Measure("", 1e-4, 0.5),
}
COLUMNS = ["well", "time", "date", "depth", *MEASURES, *(f"{k}_std" for k in MEASURES), "comment"]
GAUGE_ABOVE = 300.0  # m; the most by which an injector's gauge may hang above the model


@dataclass(frozen=True, eq=False)
class Observations:
    path: Path
    probes: list[Probe]
    values: np.ndarray
    deviations: np.ndarray


def read_observations(
    location: str | Path, reservoirs: Reservoirs, outputs: Collection[str]
) -> Observations:
    """`outputs` are the surrogate's. A row that is repeated counts once."""
    sheet, site = Sheet(local_path(location)), reservoirs.site
    _require_columns(sheet, site)
    found: dict[tuple[Probe, float], float] = {}
    for row in sheet.rows():
        if not (readings := [reading for reading in MEASURES if reading in row]):
            continue
        if missing := [
            k for k in ("well", "time", "date", "depth") if k in sheet.columns and k not in row
        ]:
            raise InputError(f"{sheet.line}: {missing[0]} is missing.")
        well, day = _well(row["well"], reservoirs), _day(row, reservoirs)
        for reading in readings:
            in_well = well in site.wells and reading != "saturation"
            field = "saturation" if reading == "saturation" else "pressure_buildup"
            if (needed := "well_pressure" if in_well else field) not in outputs:
                raise InputError(f"{row[reading].place} needs a surrogate that predicts {needed}.")
            probe = Probe(well, reading, day, _depth(row["depth"], reservoirs, in_well))
            own = row.get(f"{reading}_std")
            deviation = own.number(DEVIATIONS[reading]) if own else NOISE[reading]
            found[probe, row[reading].number(MEASURES[reading])] = deviation
        if len(found) > MOST_VALUES:
            raise InputError(
                f"{sheet.line}: the limit is {MOST_VALUES:,} values. Give monthly means."
            )
    if not found:
        raise InputError(f"{sheet.path} holds no observations.")
    order = sorted(found, key=lambda k: (k[0].well.name, k[0].reading, k[0].depth, k[0].day, k[1]))
    values, deviations = np.array([(key[1], found[key]) for key in order]).T
    return Observations(sheet.path, [probe for probe, _ in order], values, deviations)


def _require_columns(sheet: Sheet, site: Site) -> None:
    given = set(sheet.columns)
    for name in (name for name in sheet.columns if name not in COLUMNS):
        raise InputError(f"{sheet.heading}: {unknown('column', name[:80], COLUMNS)}")
    if not (
        {"well", "depth"} <= given and len(given & {"time", "date"}) == 1 and given & {*MEASURES}
    ):
        raise InputError(
            f"{sheet.heading}: the headings must be well, time or date, depth, and any of "
            f"{', '.join(MEASURES)}."
        )
    if "date" in given and not site.start:
        raise InputError(f"{sheet.heading}: dates need `start: 2030-01-01` in {site.path}.")
    if "pressure" in given and not site.stated.keys() & {"pressure", "pressure_gradient"}:
        raise InputError(
            f"{sheet.heading}: pressures are read against the initial pressure, which {site.path} "
            "does not state. Add `pressure` there, or give the column buildup."
        )


def _well(cell: Cell, reservoirs: Reservoirs) -> Well:
    site, name = reservoirs.site, " ".join(cell.text.split())
    wells = (*site.wells, *site.observation_wells, *site.legacy_wells)
    for well in (well for well in wells if well.name.casefold() == name.casefold()):
        reservoirs.view.column(well)  # or refuses
        return well
    raise InputError(f"{cell.place} is an {unknown('well', name[:80], [w.name for w in wells])}")


def _day(row: Mapping[str, Cell], reservoirs: Reservoirs) -> float:
    start, last = reservoirs.site.start, reservoirs.grid.time[-1]
    if not (start and "date" in row):
        return DAYS_PER_YEAR * row["time"].number(Measure("yr", 0, round(last / DAYS_PER_YEAR, 6)))
    day = (read_date(row["date"].text, row["date"].place) - start) / timedelta(days=1)
    if day > last:
        raise InputError(f"{row['date'].place} is past the surrogate's {last:,.0f} days.")
    return max(day, 0)  # a baseline, from before injection


def _depth(cell: Cell, reservoirs: Reservoirs, in_well: bool) -> float:
    depth, (top, bottom) = cell.number(DEPTH), reservoirs.depths
    if not top - GAUGE_ABOVE * in_well <= depth <= bottom:
        raise InputError(
            f"{cell.place} is {depth:,g} m; the model lies from {top:,.0f} to {bottom:,.0f} m."
        )
    return depth
