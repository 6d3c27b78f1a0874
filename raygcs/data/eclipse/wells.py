"""A run's wells: where they are open, what was asked of them and what they did."""

from dataclasses import dataclass, field

import numpy as np

from raygcs.data.eclipse.files import Arrays, RunFiles, require_keywords, texts
from raygcs.data.eclipse.units import units_of
from raygcs.errors import InputError
from raygcs.schema.variables import DAYS_PER_YEAR, VARIABLES

KEYWORDS = ("ZWEL", "IWEL", "SWEL", "XWEL", "ICON")
WELLS, MOST_CONNECTIONS, CONNECTION_LENGTH = 16, 17, 32  # in INTEHEAD
RECORD_LENGTHS = {"IWEL": 24, "SWEL": 25, "XWEL": 26, "ZWEL": 27}  # in INTEHEAD
CONNECTIONS, KIND, GAS_INJECTOR = 4, 6, 4  # in IWEL
GAS_TARGET, PRESSURE_LIMIT = 2, 6  # in SWEL
PRESSURE, LIQUID_OUT, LIQUID_IN, GAS_IN = 6, [18, 19], [22, 23], 24  # in XWEL
CELL, STATUS = [3, 2, 1], 5  # in ICON
AT_LIMIT = 0.01  # bar
UNLIMITED = VARIABLES["rate"].high / DAYS_PER_YEAR  # Mt a day; such a target only means "no target"
STATE = ("target", "limit", "pressure", "liquid", "gas")


@dataclass
class Well:
    cells: set[tuple[int, ...]] = field(default_factory=set)  # (z, y, x), ever open
    states: dict[float, tuple[float, ...]] = field(default_factory=dict)  # `STATE`, by day


class Schedule:
    """The report days after the start, and the wells in the order of their names."""

    def __init__(self, files: RunFiles) -> None:
        self._files, days = files, []
        wells: dict[str, Well] = {}
        for report in files.reports(KEYWORDS):
            days.append(float(report["DAY"]))
            self._units = units_of(report["INTEHEAD"], f"{files}.UNRST")
            if report["INTEHEAD"][WELLS] and days[-1]:
                require_keywords(report, KEYWORDS, f"{files}.UNRST")
                self._record(report, wells)
        if days[0] or len(days) < 2:
            raise InputError(
                f"{files}.UNRST must hold the initial state and a later one, but has {len(days)} "
                f"from day {days[0]:g}. Put RPTRST with BASIC=2 in the deck's SOLUTION section."
            )
        self.days = np.array(days[1:])
        self.wells = {name: wells[name] for name in sorted(wells) if wells[name].cells}

    def values(self, slots: int) -> Arrays:
        """The variables that describe the wells over time, with `slots` places on the well axis."""
        summary, days = self._summary(), self.days
        asked, achieved, liquid, pressure = np.zeros((4, len(days), slots))
        limits, last_day = np.zeros(slots), 0.0
        for at, (name, well) in enumerate(self.wells.items()):
            rows = np.array([well.states.get(day, (0,) * len(STATE)) for day in days])
            state = dict(zip(STATE, rows.T, strict=True))
            steps, wanted, done = self._injection(name, state, summary)
            asked[:, at], achieved[:, at] = (
                np.diff(np.interp(np.r_[0, days], np.r_[0, steps], np.cumsum(np.r_[0, mass])))
                for mass in (wanted, done)
            )
            liquid[:, at], pressure[:, at] = np.diff(state["liquid"], prepend=0), state["pressure"]
            limits[at] = min(state["limit"].max(), VARIABLES["pressure_limit"].high)
            last_day = max(last_day, min(steps[wanted > 0].max(initial=0), days[-1]))

        open_days = np.diff(np.minimum(days, last_day), prepend=0)[:, None]
        rates = np.divide(
            DAYS_PER_YEAR * asked, open_days, np.zeros_like(asked), where=open_days > 0
        )
        lengths, rate = np.diff(days, prepend=0)[:, None], rates.sum(axis=1).max()
        if not slots:
            return {"rate": rate}
        return {
            "rate": rate,
            "injection_time": np.array(last_day / DAYS_PER_YEAR),
            "pressure_limit": limits,
            "well_share": rates / (rate or 1),
            "brine_rate": liquid / lengths,
            "well_pressure": pressure,
            "achieved_rate": DAYS_PER_YEAR * achieved / lengths,
        }

    def numbers(self, shape: tuple[int, ...]) -> np.ndarray:
        """(z, y, x): each cell's well, from 1."""
        numbers = np.zeros(shape, int)
        for number, (name, well) in enumerate(self.wells.items(), 1):
            cells = tuple(np.array(list(well.cells)).T)
            if other := numbers[cells].max():
                raise InputError(
                    f"{self._files}.UNRST: the wells {name!r} and {list(self.wells)[other - 1]!r} "
                    "are open in the same cell. A cell can hold one well."
                )
            numbers[cells] = number
        return numbers

    def _record(self, report: Arrays, wells: dict[str, Well]) -> None:
        header, units = report["INTEHEAD"], self._units
        kinds, targets, results, names = (
            report[keyword].reshape(-1, header[at]) for keyword, at in RECORD_LENGTHS.items()
        )
        links = report["ICON"].reshape(-1, header[MOST_CONNECTIONS], header[CONNECTION_LENGTH])
        for at, name in enumerate(texts(names[: header[WELLS], 0])):
            well, own = wells.setdefault(name, Well()), links[at, : kinds[at, CONNECTIONS]]
            well.cells |= set(map(tuple, (own[own[:, STATUS] > 0][:, CELL] - 1).tolist()))
            injects, result = kinds[at, KIND] == GAS_INJECTOR, results[at]
            target, limit = targets[at, [GAS_TARGET, PRESSURE_LIMIT]].tolist()
            well.states[float(report["DAY"])] = (
                target * units.gas if injects and target * units.gas < UNLIMITED else 0,
                limit * units.pressure if injects else 0,
                result[PRESSURE] * units.pressure,
                (result[LIQUID_OUT].sum() - result[LIQUID_IN].sum()) * units.liquid,
                result[GAS_IN] * units.gas,
            )

    def _summary(self) -> Arrays:
        if not (self.wells or self._files.find(".UNSMRY")):
            return {}
        summary = self._files.summary()
        if (end := summary["TIME"][-1]) < self.days[-1] * (1 - 1e-6):
            raise InputError(
                f"{self._files}.UNSMRY is truncated: it ends on day {end:g}, and the reports on "
                f"day {self.days[-1]:g}. Copy it again, or rerun it."
            )
        return summary

    def _injection(self, name: str, state: Arrays, summary: Arrays) -> tuple[np.ndarray, ...]:
        """The day that each step ends, and the Mt that were asked and injected in it.

        A well did what was asked unless it was at its limit. The summary has every time step; the
        restart has only the reports, but needs no vector to be named in the deck.
        """
        steps, total, pressure = self.days, state["gas"], state["pressure"]
        if summary.keys() >= {f"WGIT:{name}", f"WBHP:{name}"}:
            steps, total = summary["TIME"], summary[f"WGIT:{name}"] * self._units.gas
            pressure = summary[f"WBHP:{name}"] * self._units.pressure
        report = np.digitize(steps * (1 - 1e-6), self.days[:-1])
        done = np.diff(total, prepend=0).clip(min=0)
        target = state["target"][report] * np.diff(steps, prepend=0)
        held = (pressure > 0) & (pressure >= state["limit"][report] - AT_LIMIT)
        return steps, np.where(held, np.maximum(target, done), done), done
