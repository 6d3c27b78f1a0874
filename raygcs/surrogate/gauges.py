"""The derived quantities that get intervals, read off one sample's fields or off the truth."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from raygcs.physics.plume import peak_buildup, plume_extent
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import FIELDS, TARGETS, VARIABLES
from raygcs.surrogate.card import Card
from raygcs.surrogate.findings import BALANCED_WITHIN

if TYPE_CHECKING:
    from raygcs.physics.inventory import Inventory


class Gauges:
    """For a case, from the fields that a surrogate predicts."""

    def __init__(self, case: Case, card: Card) -> None:
        self._case, self._card = case, card
        self._names = [name for name in FIELDS if name in card.outputs]

    def read(self, fields: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Each (time,)."""
        given, found = {name: fields[name] for name in self._names if name in fields}, {}
        if "saturation" in given:
            found["plume_extent"] = plume_extent(self._case, given["saturation"])
        if "pressure_buildup" in given:
            found["peak_buildup"] = peak_buildup(self._case, given["pressure_buildup"])
        if given.keys() >= set(TARGETS) and "temperature" in self._case:
            found |= self._inventory.masses(given)
        return {name: values.astype(np.float32) for name, values in found.items()}

    def bounds(self, name: str) -> tuple[float, np.ndarray | float]:
        """The physical range of a field or a derived quantity."""
        case, findings = self._case, self._card.corrected
        if name == "saturation":
            return 0, 1 - case.get("swi", 0) if findings and not findings.dries_out else 1
        if name.endswith("buildup"):
            return -float(case["initial_pressure"]), VARIABLES["pressure_buildup"].high
        if name == "plume_extent":
            everywhere = np.full((1, *case.grid.shape), 2.0)
            reach = plume_extent(case, everywhere).astype(np.float32)
            return 0, reach if case["perforation"].any() else np.inf
        asked = np.cumsum(wells.requested_mass(case).sum(axis=1), dtype=np.float32)
        bounded = findings and findings.balanced and not case.get("initial_saturation", 0).any()
        return 0, (1 + BALANCED_WITHIN) * asked if bounded else np.inf

    @cached_property
    def _inventory(self) -> Inventory:
        from raygcs.physics.inventory import Inventory  # CoolProp is slow to import

        return Inventory(self._case)
