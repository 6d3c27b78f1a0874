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
        self._shares = self._rows.stacked_in_time(own["shares"] for own in self._own)
        self._links = self._rows.stacked(own["links"] for own in self._own)
        self._true: dict[str, Tensor] = {
            k: self._rows.stacked_in_time(c[k] for c in batch.cases) for k in TARGETS
        }

    def terms(self, predicted: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """From fields in physical units, before any clamp.

        Each squared residual is over about the most that an error as large as the field could
        cause. Over its own size it is so stiff that a network learns nothing else.
        """
        fields, rows = self._true | dict(predicted), self._rows
        saturation, true = fields["saturation"], self._true["saturation"]
        size = rows.over_cells(true.square()).mean(dim=1, keepdim=True)
        most_mass = rows.over_cells(self._shares.square()) * size
        wrong = self.outflow(fields) - self.outflow(self._true)
        most_flow = rows.over_rows(sum(self._conductances(true)) * self._true["pressure_buildup"])
        beyond = saturation - saturation.clamp(0, 1)
        return {
            "mass": (self.imbalance(saturation).square() / (1 + most_mass)).mean(dim=1),
            "bounds": mean_by_case(beyond.square(), self._active, rows),
            "darcy": _squared(wrong) / (_squared(2 * most_flow) + TINY),
        }

    def imbalance(self, saturation: Tensor) -> Tensor:
        """(case, time): CO2 as gas, dissolved and escaped, less that injected, over the latter.

        Densities, and all but the gas, are the simulation's.
        """
        gained = self._shares * (saturation - self._true["saturation"])
        return self._rows.over_cells(gained) + self._by_case("imbalance")

    def outflow(self, fields: Mapping[str, Tensor]) -> Tensor:
        """(case, *column, time): the net m³/day that Darcy's law drives out of each column.

        Wells, open sides and compression must supply it. Vertical flow cancels in a column.
        """
        buildup = fields["pressure_buildup"]
        net = torch.zeros_like(buildup)
        for axis, conductance in enumerate(self._conductances(fields["saturation"]), 1):
            flux = conductance * (buildup - buildup.roll(-1, axis))
            net = net + flux - flux.roll(1, axis)
        return self._rows.over_rows(net)

    def _conductances(self, saturation: Tensor) -> list[Tensor]:
        """To the next cell along each lateral axis, for both phases together."""
        points = saturation.flatten(1) * (len(SATURATIONS) - 1)
        mobility = between(self._by_case("mobility")[self._rows.case], points).view_as(saturation)
        return [
            links.unsqueeze(-1) * (mobility + mobility.roll(-1, axis)) / 2
            for axis, links in enumerate(self._links.unbind(-1), 1)
        ]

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
