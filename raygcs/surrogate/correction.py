"""From a network's corrections of the forecast to outputs that are physical by construction.

The network changes each cell's content, which is its CO2 whether dissolved or gaseous. Contents
are shifted until they hold what was injected less what left, and only then split into the phases.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
from torch import Tensor

from raygcs.nn.inputs import Rows
from raygcs.physics.rock import CURVE_POINTS, swelling

Tensors = Mapping[str, Tensor]

CORRECTIONS = ("buildup", "content", "soluble", "well_buildup", "share")
GAIN = 0.25  # from a network's output to a share of what it corrects
LEVEL_SHARE = 0.3  # of the field's level at that time, by which an undisturbed cell can be changed
STAYING = 0.05  # with this much escaped for each kg inside, half of any shortfall has escaped too
BALANCING_STEPS, MOST_SHIFT, MOST_WEIGHT = 3, 2.5, 2.0
TINY = 1e-12


class Terms(NamedTuple):
    dries_out: bool  # so saturation may reach 1
    conserves_mass: bool
    own_pressure: bool  # else that output is untrained, and densities are at the forecast's


class Corrector:
    """For one batch. Fields are (row, *space, time), and series (case, time[, well])."""

    def __init__(self, by_cell: Tensors, by_case: Tensors, rows: Rows) -> None:
        self._cell, self._case, self._rows = by_cell, by_case, rows

    def outputs(self, output: Tensor, terms: Terms) -> dict[str, Tensor]:
        cell, case = self._cell, self._case
        shares = (GAIN * output.float()).movedim(-1, 0).contiguous()
        raw = dict(zip(CORRECTIONS, shares, strict=True))
        size = cell["buildup"].abs() + LEVEL_SHARE * self._spread(case["level"])
        buildup = torch.addcmul(cell["buildup"], raw["buildup"], size)
        found = {"pressure_buildup": buildup} | self._wells(raw)
        # Rates and pressure learn from their own losses alone.
        injected = (found["achieved_rate"].detach().sum(dim=-1) * case["years"]).cumsum(dim=1)
        rise = buildup.detach() if terms.own_pressure else cell["buildup"]
        return found | self._co2(raw, rise, injected + case["initial_mass"][:, None], terms)

    def size_of(self, name: str) -> Tensor:
        """(case,): the norm that a series' error is measured against."""
        case = self._case
        done = case["asked"] * case["share"]
        sizes = {
            "well_pressure": case["well_buildup"],
            "achieved_rate": done / case["years"][..., None],
            "escaped": done.sum(dim=-1).cumsum(dim=1),
        }
        return sizes[name].flatten(1).norm(dim=1)

    def _wells(self, raw: Tensors) -> dict[str, Tensor]:
        case = self._case
        forecast, start = case["well_buildup"], case["well_start"][:, None]
        size = forecast.abs() + LEVEL_SHARE * case["level"][..., None]
        pressure = start + forecast + size * self._on_wells(raw["well_buildup"])
        # A well below its limit takes all that is asked, unless the correction outweighs its slack.
        share = _bounded(case["share"] * (1 + self._on_wells(raw["share"])) + case["slack"], 1)
        share = share.gather(1, case["report"].long()[..., None].expand_as(share))
        return {
            "well_pressure": _bounded(pressure, case["ceiling"]),
            "achieved_rate": share * case["asked"] / case["years"][..., None],
        }

    def _co2(self, raw: Tensors, buildup: Tensor, total: Tensor, terms: Terms) -> dict[str, Tensor]:
        cell, case = self._cell, self._case
        pressure = cell["initial_pressure"] + buildup
        density = self._looked_up(case["densities"], pressure + cell["capillary"])
        soluble = self._looked_up(case["soluble"], pressure) * _bounded(1 + raw["soluble"], 1)
        taken = soluble.detach()  # else saturation's loss would bend it
        room = self._spread(case["room"][:, None])
        fullest = density if terms.dries_out else torch.lerp(taken, density, room)
        pores = cell["pores"] * swelling(pressure - self._spread(case["datum"][:, None]))

        forecast = cell["content"] / fullest
        fill = _bounded(torch.addcmul(forecast, raw["content"], cell["lever"]), 1)
        capacity = pores * fullest * (fill > 0)  # an empty cell has no part in any gradient
        inside, escaped = self._summed(fill * capacity), case["escaped"]
        outside = escaped / (escaped + STAYING * inside.detach() + TINY)
        escaped = torch.lerp(escaped, total - inside, outside).clamp_min(0).minimum(total)
        if terms.conserves_mass:
            reached = cell["reach"] > 0
            wanted = (total - escaped - self._summed(fill * capacity * ~reached)).clamp_min(0)
            fill = self._balanced(fill, capacity * reached, wanted + TINY)
            fill = fill + self._rest(fill, forecast, pores * fullest * reached, wanted) * reached

        content = fill * fullest
        with torch.no_grad():  # gas is denser by its capillary pressure, which saturation sets
            points = (content - taken) / (density - taken) / room * (CURVE_POINTS - 1)
            capillary = between(cell["capillary_curves"], points)
            density = self._looked_up(case["densities"], pressure + capillary)
        saturation = _bounded((content - taken) / (density - taken), 1 if terms.dries_out else room)
        dissolved = (1 - saturation.detach()) * torch.minimum(content, soluble)
        return {"saturation": saturation, "dissolved": dissolved, "escaped": escaped}

    def _balanced(self, fill: Tensor, capacity: Tensor, wanted: Tensor) -> Tensor:
        """Shifts the odds of every fill, by Newton's method on the mass's logarithm. Large cells
        move most, which is the least change that mends the balance."""
        shift = torch.zeros_like(wanted)
        with torch.no_grad():
            loose = capacity * fill * (1 - fill)
            typical = self._summed(loose * capacity) / (self._summed(loose) + TINY)
            weight = (capacity / (self._spread(typical) + TINY)).clamp(max=MOST_WEIGHT)

        def shifted() -> Tensor:
            gain = fill * torch.expm1(weight * self._spread(shift))
            return (fill + gain) / (1 + gain)

        for step in range(BALANCING_STEPS):
            # At the solution, the last step's gradient is the whole gradient.
            with torch.set_grad_enabled(torch.is_grad_enabled() and step == BALANCING_STEPS - 1):
                moved = shifted() if step else fill
                held = self._summed(moved * capacity) + TINY
            with torch.no_grad():
                slope = self._summed(moved * (1 - moved) * capacity * weight) / held
            shift = shift + ((wanted / held).log() / (slope + TINY)).clamp(-MOST_SHIFT, MOST_SHIFT)
        return shifted()

    @torch.no_grad()
    def _rest(self, fill: Tensor, forecast: Tensor, capacity: Tensor, wanted: Tensor) -> Tensor:
        """What a wild correction leaves to mend: by scaling down, or by refilling as forecast."""
        held, room = self._summed(fill * capacity), (forecast.clamp(max=1) - fill).clamp_min(0)
        excess = ((held - wanted) / (held + TINY)).clamp_min(0)
        refilled = ((wanted - held) / (self._summed(room * capacity) + TINY)).clamp(0, 1)
        return room * self._spread(refilled) - fill * self._spread(excess)

    def _spread(self, series: Tensor) -> Tensor:
        by_row = series[self._rows.case]
        return by_row.view(len(by_row), *[1] * (self._cell["pores"].ndim - 2), -1)

    def _summed(self, field: Tensor) -> Tensor:
        return self._rows.over_cells(field)

    def _on_wells(self, field: Tensor) -> Tensor:
        """The mean over each well's open cells."""
        (cases, wells), slots = self._case["well_start"].shape, self._cell["open_slots"]
        found = field.flatten(0, -2)[self._cell["open_cells"]]
        sums = field.new_zeros(cases * wells, field.shape[-1]).index_add(0, slots, found)
        means = sums.view(cases, wells, -1) / self._case["open_counts"][..., None]
        return means.transpose(1, 2)

    def _looked_up(self, tables: Tensor, pressure: Tensor) -> Tensor:
        """`tables` is (case, bar), with a value for every whole bar."""
        return between(tables[self._rows.case], pressure.flatten(1)).view(pressure.shape)


def between(tables: Tensor, position: Tensor) -> Tensor:
    """Linear along the last axis, whose entries lie at 0, 1, 2 and so on."""
    position = position.nan_to_num().clamp(0, tables.shape[-1] - 1.001)
    below = position.long()
    return torch.lerp(tables.gather(-1, below), tables.gather(-1, below + 1), position - below)


class _Bounded(torch.autograd.Function):
    """A clamp from 0 whose gradient is kept wherever it leads back inside."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, high: Tensor | float) -> Tensor:
        bounded = x.clamp(max=high).clamp_(min=0)
        ctx.save_for_backward(x - bounded)
        return bounded

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Any:
        return gradient * (gradient * ctx.saved_tensors[0] >= 0), None


_bounded = _Bounded.apply
