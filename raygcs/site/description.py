"""A storage site as its file describes it, in m, bar, mD, °C, Mt and years."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from shlex import quote
from typing import Any, Literal, get_args

import numpy as np

from raygcs.errors import InputError
from raygcs.schema.grid import Geometry
from raygcs.site.distributions import Distribution
from raygcs.site.logs import Log
from raygcs.site.quantities import QUANTITIES

Risk = Literal["fracture", "seal", "legacy_well", "boundary"]
RISKS: tuple[Risk, ...] = get_args(Risk)
# Each side's columns, among (y, x).
SIDES: dict[str, Any] = {"west": np.s_[:, 0], "east": np.s_[:, -1], "south": 0, "north": -1}
FRACTURE_SHARE = 0.9  # of the fracture pressure, which a well must stay under


@dataclass(frozen=True)
class Well:
    name: str
    place: str  # in the file
    x: float
    y: float
    rate: float = 0
    top: float | None = None  # of its perforation
    bottom: float | None = None


@dataclass(frozen=True, eq=False)
class Site:
    path: Path
    name: str
    stated: Mapping[str, Distribution]
    places: Mapping[str, str]  # of each key in the file
    wells: tuple[Well, ...]
    legacy_wells: tuple[Well, ...]
    observation_wells: tuple[Well, ...]
    logs: tuple[tuple[Well, Log], ...]
    boundary: np.ndarray | None  # (corner, 2)
    closed_sides: tuple[str, ...]
    tolerances: Mapping[Risk, float]
    start: datetime | None

    @property
    def rate(self) -> float:
        return sum(well.rate for well in self.wells)

    def quantities(self, geometry: Geometry) -> dict[str, Distribution]:
        """With defaults for what is not stated. What this geometry cannot hold is refused."""
        found = {}
        for name, quantity in QUANTITIES.items():
            if quantity.only not in (None, geometry):
                if name in self.stated:
                    raise self._needs(self.places[name], geometry)
            elif name in self.stated:
                found[name] = self.stated[name]
            elif quantity.default is not None:
                found[name] = Distribution.fixed(quantity.default)
            elif quantity.only:
                raise InputError(f"{self.path} lacks {name}, which a box surrogate needs.")
        if "pressure" in found:
            del found["pressure_gradient"]
        (self._require_radial if geometry == "radial" else self._require_box)()
        return found

    def _require_radial(self) -> None:
        if len(self.wells) > 1:
            raise self._needs(f"{self.wells[1].place}, a second injector,", "radial")
        if self.closed_sides:
            raise self._needs(self.places["closed_sides"], "radial")
        for well in (well for well, _ in self.logs if well not in self.wells):
            raise self._needs(f"{well.place}, with a log away from the injector,", "radial")

    def _require_box(self) -> None:
        for well in (well for well in self.wells if well.top or well.bottom):
            raise self._needs(f"{well.place}, open over part of the reservoir,", "box")
        if self.stated["thickness"].shape != "fixed":
            raise self._needs(f"{self.places['thickness']}, as a distribution,", "box")

    def _needs(self, place: str, geometry: Geometry) -> InputError:
        other: Geometry = "box" if geometry == "radial" else "radial"
        return InputError(
            f"{place} needs a {other} surrogate, and this one is {geometry}. Leave that out, or "
            f"{self.how_to_train(other)}"
        )

    def how_to_train(self, geometry: Geometry) -> str:
        return (
            f"train one that fits, and give it to --model:\n"
            f"  raygcs simulate {geometry} --prior {quote(str(self.path))} --cases 400 --out DATA\n"
            f"  raygcs train --model plumenet --data DATA --out MODEL"
        )
