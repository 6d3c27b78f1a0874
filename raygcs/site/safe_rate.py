"""The highest rate that keeps each risk within its tolerance.

Every realisation is run at a few rates. Between those its loads follow a power of the rate, which
proposes the next rate to run. Only a rate that was run is ever recommended.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from raygcs.site.description import Risk
from raygcs.site.risks import Loads, worst

# For a rate and the numbers of some realisations: their loads, and the Mt that they store.
Trial = Callable[[float, np.ndarray], tuple[Loads, np.ndarray]]

POWERS: dict[Risk, float] = {"fracture": 1, "seal": 1, "legacy_well": 0.5, "boundary": 0.5}  # about
SPREAD, CLOSE, ROUNDS = 1.5, 1.03, 6
LEAST = 1e-3
FRONT_POINTS = 15


@dataclass(frozen=True)
class Rung:
    loads: Loads
    stored: np.ndarray


class Ladder:
    """The rates run so far."""

    def __init__(
        self, trial: Trial, tolerances: Mapping[Risk, float], rate: float, first: Rung
    ) -> None:
        self._trial, self._tolerances, self.rungs = trial, tolerances, {rate: first}
        self._count, self._risks = len(first.stored), list(first.loads)

    def search(self, least: float, most: float) -> None:
        """Within these rates."""
        ((rate, first),) = self.rungs.items()
        guess = min(rate * self._excess(first, risk) ** (-1 / POWERS[risk]) for risk in self._risks)
        self._run(max(least, min(rate, guess) / SPREAD))
        self._run(min(most, max(rate, guess) * SPREAD))
        if not self._is_safe(min(self.rungs)):
            self._run(least)
        if self._is_safe(max(self.rungs)):
            self._run(most)
        for _ in range(ROUNDS):
            safe, unsafe = self.bracket()
            if not (safe and unsafe) or unsafe / safe < CLOSE**2:
                return
            proposed = min(filter(None, map(self.highest, self._risks)))
            self._run(float(f"{np.clip(proposed, safe * CLOSE, unsafe / CLOSE):.3g}"))

    def bracket(self) -> tuple[float | None, float | None]:
        """The lowest rate that was not safe, after the highest below it."""
        unsafe = min((rate for rate in self.rungs if not self._is_safe(rate)), default=None)
        return max((rate for rate in self.rungs if rate < (unsafe or np.inf)), default=None), unsafe

    def highest(self, risk: Risk) -> float | None:
        """By interpolation. None if it holds at every rate that was run."""
        rates = np.geomspace(min(self.rungs), max(self.rungs), 200)
        failing = (i for i, rate in enumerate(rates) if self._excess(self.at(rate), risk) > 1)
        return None if (first := next(failing, None)) is None else float(rates[max(first - 1, 0)])

    def failing(self, rate: float) -> list[Risk]:
        return [risk for risk in self._risks if self._excess(self.rungs[rate], risk) > 1]

    def at(self, rate: float) -> Rung:
        low, high = self._around(rate)
        late = np.log(rate / low) / np.log(high / low) if high > low else 0

        def between(first: np.ndarray, second: np.ndarray) -> np.ndarray:
            return np.asarray(first.clip(min=LEAST) ** (1 - late) * second.clip(min=LEAST) ** late)

        below, above = self.rungs[low], self.rungs[high]
        loads = {risk: between(below.loads[risk], above.loads[risk]) for risk in self._risks}
        return Rung(loads, between(below.stored, above.stored))

    def _around(self, rate: float) -> tuple[float, float]:
        low = max((each for each in self.rungs if each <= rate), default=min(self.rungs))
        return low, min((each for each in self.rungs if each >= rate), default=max(self.rungs))

    def _run(self, rate: float) -> None:
        if rate in self.rungs:
            return
        rung, numbers = self.at(rate), np.arange(self._count)
        if min(self.rungs) < rate < max(self.rungs):  # what holds on both sides holds here
            below, above = (self.rungs[each].loads for each in self._around(rate))
            numbers = np.flatnonzero(
                np.any([(below[k] > 1) != (above[k] > 1) for k in below], axis=0)
            )
        if len(numbers):
            loads, rung.stored[numbers] = self._trial(rate, numbers)
            for risk, values in loads.items():
                rung.loads[risk][numbers] = values
        self.rungs[rate] = rung

    def _is_safe(self, rate: float) -> bool:
        return not self.failing(rate)

    def _excess(self, rung: Rung, risk: Risk) -> float:
        """The load that a new realisation passes no more often than is tolerated: the kth highest
        of n is passed with a chance of k / (n + 1)."""
        rank = max(1, int(self._tolerances[risk] * (self._count + 1) + 1e-9))
        return max(float(np.sort(rung.loads[risk])[-rank]), LEAST)


def safe_rate(ladder: Ladder) -> dict[str, Any]:
    safe, unsafe = ladder.bracket()
    risks = ladder.rungs[safe].loads if safe else {}
    return {
        "rate_mt_per_year": safe,
        "limited_by": ladder.failing(unsafe) if unsafe else [],
        "searched_mt_per_year": [min(ladder.rungs), max(ladder.rungs)],
        "stored_mt": float(np.median(ladder.rungs[safe].stored)) if safe else None,
        "risks": {risk: float(np.mean(loads > 1)) for risk, loads in risks.items()},
        "front": front(ladder),
    }


def front(ladder: Ladder) -> list[dict[str, Any]]:
    """Median stored mass against risk. A rate is `efficient` unless another beats it in both."""
    rates = np.geomspace(min(ladder.rungs), max(ladder.rungs), FRONT_POINTS)
    points: list[dict[str, Any]] = []
    for rate in np.unique([float(f"{rate:.3g}") for rate in (*rates, *ladder.rungs)]).tolist():
        rung = ladder.at(rate)
        risks = {"any": worst(rung.loads)} | {str(k): loads for k, loads in rung.loads.items()}
        point = {"rate_mt_per_year": rate, "stored_mt": float(np.median(rung.stored))}
        points.append(point | {name: float(np.mean(loads > 1)) for name, loads in risks.items()})
    least = np.inf
    for point in sorted(points, key=lambda each: (-each["stored_mt"], each["any"])):
        point["efficient"], least = bool(point["any"] < least), min(least, point["any"])
    return points
