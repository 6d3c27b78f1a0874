"""How well a surrogate's intervals hold the truth. Every score is a mean over cases."""

import math
from collections import defaultdict
from functools import cache

import numpy as np

from raygcs.metrics.intervals import CURVE_LEVELS, crps, holds
from raygcs.metrics.similarity import ssim
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.spreads import Spreads

WORST_SHARE = 0.1


class Coverage:
    """Scores by subject: a field over all active cells, `<field>_plume`, or a derived quantity."""

    def __init__(self, level: float) -> None:
        self._level = level
        self._by_case: dict[str, list[dict[str, float]]] = defaultdict(list)
        self._curves: dict[str, list[list[float]]] = defaultdict(list)

    def add(self, spreads: Spreads) -> None:
        active = spreads.case["active"]
        for name in (name for name in spreads.by_name if name in spreads.truth):
            spread, truth = spreads.by_name[name], spreads.truth[name]
            interval = cache(spread.interval)
            lower, upper = bounds = interval(self._level)
            values = {
                "picp": holds(bounds, truth),
                "mpiw": upper - lower,
                "crps": crps(interval, truth),
                "epistemic": spread.epistemic,
                "aleatoric": spread.bounded_aleatoric,
            }
            regions = {name: np.ones(truth.shape, bool)}
            if name in TARGETS:
                values["ssim"] = ssim(spread.mean, truth, active)
                regions = {name: regions[name] & active, f"{name}_plume": spreads.plume}
            held = [holds(interval(level), truth) for level in CURVE_LEVELS]
            for subject, where in regions.items():
                if where.any():
                    self._by_case[subject].append({k: v[where].mean() for k, v in values.items()})
                    self._curves[subject].append([each[where].mean() for each in held])

    def scores(self) -> dict[str, dict[str, float]]:
        found = {}
        for subject, cases in self._by_case.items():
            covered = np.sort([case["picp"] for case in cases])
            found[subject] = {k: float(np.mean([case[k] for case in cases])) for k in cases[0]} | {
                "picp_worst_tenth": float(covered[: math.ceil(WORST_SHARE * len(cases))].mean()),
                "picp_std": float(covered.std()),
                "mpiw_std": float(np.std([case["mpiw"] for case in cases])),
            }
        return found

    def curves(self) -> dict[str, list[float]]:
        """The coverage at each of `CURVE_LEVELS`."""
        return {subject: np.mean(each, axis=0).tolist() for subject, each in self._curves.items()}
