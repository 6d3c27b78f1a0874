"""What the training cases show of their simulator, and so what predictions can be held to."""

from collections.abc import Collection, Sequence

import numpy as np

from raygcs.metrics.errors import relative_norm
from raygcs.records import Record
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS, VARIABLES, Target

EXTRAS: dict[Target, tuple[str, ...]] = {
    "saturation": ("dissolved", "achieved_rate", "escaped"),
    "pressure_buildup": ("well_pressure", "achieved_rate"),
}
BALANCED_WITHIN, SLACK = 0.01, 0.01  # of the mass injected; of saturation
# Relative L2: the forecast's mean error, and the most plume that lies beyond any correction.
WORST_FORECAST, MOST_UNREACHED = 0.7, 0.2


class Findings(Record):
    outputs: tuple[str, ...]  # that the cases have
    foreseen: tuple[Target, ...]  # whose forecast is near enough to be corrected
    dries_out: bool  # saturation passes 1 − swi
    balanced: bool  # their CO2 adds up, by our fluid tables

    def extras(self, targets: Collection[Target]) -> tuple[str, ...]:
        """The further outputs that go with these fields."""
        return tuple(name for name in self.outputs if any(name in EXTRAS[t] for t in targets))


def examine(cases: Sequence[Case]) -> Findings:
    from raygcs.physics.balance import mass_balance  # CoolProp is slow to import

    errors = [mass_balance(case, case.values).get("mass_error", np.inf) for case in cases]
    highest = [case.get("saturation", 0).max() + case.get("swi", 0) for case in cases]
    plume, pressure, unreached = np.transpose([_misses(case) for case in cases])
    near = {
        "saturation": plume.mean() < WORST_FORECAST and unreached.max() < MOST_UNREACHED,
        "pressure_buildup": pressure.mean() < WORST_FORECAST,
    }
    return Findings(
        outputs=tuple(name for name in cases[0].values if VARIABLES[name].output),
        foreseen=tuple(name for name in TARGETS if near[name]),
        dries_out=max(highest) > 1 + SLACK,
        balanced=max(np.abs(error).max() for error in errors) < BALANCED_WITHIN,
    )


def _misses(case: Case) -> tuple[float, float, float]:
    from raygcs.features.outlook import Outlook

    outlook = Outlook(case, np.array(case.grid.time))
    found = outlook.fields

    def relative(name: str, forecast: np.ndarray, where: np.ndarray | int = 1) -> float:
        if name not in case:
            return 0
        true = np.moveaxis(case[name][:, : case.rows], 0, -1)
        return relative_norm((forecast - true) * where, true)

    return (
        relative("saturation", found["saturation"]),
        relative("pressure_buildup", found["buildup"]),
        relative("saturation", found["saturation"], outlook.reach == 0),
    )
