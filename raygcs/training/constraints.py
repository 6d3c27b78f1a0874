"""The physics term of the dimension-adaptive paper's loss (eq. 23), for each case."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from raygcs.features.medium import ASSUMED, at
from raygcs.nn.transfer_loss import mean_by_case
from raygcs.physics import rock
from raygcs.physics.balance import mass_balance
from raygcs.physics.conductance import DARCY, to_next_cell
from raygcs.physics.fluids import WIDE_PRESSURES, fluids_at
from raygcs.physics.inventory import Inventory
from raygcs.schema import wells
from raygcs.schema.case import Case
from raygcs.schema.variables import KG_PER_MT, TARGETS
from raygcs.surrogate.batch import Batch
from raygcs.surrogate.correction import between
from raygcs.surrogate.remembered import remembered

SATURATIONS = np.linspace(0, 1, 41)
TINY = 1e-12


class Constraints:
    """For a batch of simulated cases. A field that is not predicted is taken from them."""

    def __init__(self, batch: Batch) -> None:
        self._active, self._rows = batch.active, batch.inputs.rows
        self._own = [
            remembered(_constants, case, *(hash(case[name].tobytes()) for name in TARGETS))
            for case in batch.cases
        ]
        self._true = {k: self._rows.stacked_in_time(c[k] for c in batch.cases) for k in TARGETS}

    def terms(self, predicted: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """From fields in physical units, before any clamp. An untrained network breaks the laws
        by orders of magnitude, so each term is the logarithm of one more than its square."""
        fields = self._true | dict(predicted)
        saturation = fields["saturation"]
        beyond = saturation - saturation.clamp(0, 1)
        needed = self.outflow(self._true)
        wrong, size = (_squared(each) for each in (self.outflow(fields) - needed, needed))
        squares = {
            "mass": self.imbalance(saturation).square().mean(dim=1),
            "bounds": mean_by_case(beyond.square(), self._active, self._rows),
            "darcy": wrong / (size + TINY),
        }
        return {name: square.log1p() for name, square in squares.items()}

    def imbalance(self, saturation: Tensor) -> Tensor:
        """(case, time): CO2 as gas, dissolved and escaped, less that injected, over the latter.

        Densities, and all but the gas, are the simulation's.
        """
        shares = self._rows.stacked_in_time(own["shares"] for own in self._own)
        gained = (shares * (saturation - self._true["saturation"])).flatten(1, -2).sum(dim=1)
        return self._rows.over_rows(gained) + self._by_case("imbalance")

    def outflow(self, fields: Mapping[str, Tensor]) -> Tensor:
        """(case, *column, time): the net m³/day that Darcy's law drives out of each column.

        Wells, open sides and compression must supply it. Vertical flow cancels in a column.
        """
        rows, buildup = self._rows, fields["pressure_buildup"]
        points = fields["saturation"].flatten(1) * (len(SATURATIONS) - 1)
        mobility = between(self._by_case("mobility")[rows.case], points).view(buildup.shape)
        links, net = rows.stacked(own["links"] for own in self._own), torch.zeros_like(buildup)
        for axis, link in enumerate(links.unbind(-1), 1):
            mean = (mobility + mobility.roll(-1, axis)) / 2
            flux = link.unsqueeze(-1) * mean * (buildup - buildup.roll(-1, axis))
            net = net + flux - flux.roll(1, axis)
        return rows.over_rows(net)

    def _by_case(self, name: str) -> Tensor:
        return self._rows.tensor(np.stack([own[name] for own in self._own]))


def _constants(case: Case, *_: int) -> dict[str, np.ndarray]:
    """The other arguments tell cases apart that differ only in their outputs."""
    case = replace(case, values={k: np.array(v) for k, v in ASSUMED.items()} | dict(case.values))
    injected = np.cumsum(wells.requested_mass(case).sum(axis=1))
    if "achieved_rate" in case:
        injected = wells.injected_mass(case, case["achieved_rate"], case.grid.time)
    share = np.divide(1, KG_PER_MT * injected, out=np.zeros(len(injected)), where=injected > 0)
    capacity = Inventory(case).capacity(case["saturation"], case["pressure_buildup"])

    fluids = fluids_at(WIDE_PRESSURES, float(case["temperature"]), float(case.get("salinity", 0)))
    co2, brine = rock.relative_permeabilities(case, SATURATIONS)
    datum, lateral = float(case["initial_pressure"]), range(1, len(case.grid.axes))
    found = {
        "shares": (capacity.T * share).T,  # of the mass injected, for each unit of saturation
        "imbalance": mass_balance(case, case.values).get("mass_error", 0 * share),
        "mobility": co2 / at(fluids.co2_viscosity, datum)
        + brine / at(fluids.water_viscosity, datum),
        "links": DARCY * np.stack([to_next_cell(case, axis) for axis in lateral], axis=-1),
    }
    return {name: values.astype(np.float32) for name, values in found.items()}


def _squared(values: Tensor) -> Tensor:
    return values.flatten(1).square().sum(dim=1)
