"""Which of a site's uncertain quantities its answers depend on."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtr

from raygcs.site.realisations import Ensemble
from raygcs.site.sobol import sobol_indices

POINTS_PER_INPUT = 8  # with fewer, a half of them cannot hold the linear terms


def sensitivity(ensemble: Ensemble, answers: Mapping[str, np.ndarray]) -> dict[str, Any]:
    """For each answer (realisation,) that varies."""
    names, found = ensemble.reservoirs.varied, {}
    if not names or len(ensemble) < POINTS_PER_INPUT * len(names):
        return {}
    for answer, values in answers.items():
        if np.ptp(values) > 1e-6 * np.abs(values).max():
            indices = sobol_indices(ndtr(ensemble.scores), values.astype(float), ensemble.seed)
            pairs = [" × ".join(pair) for pair in combinations(names, 2)]
            found[answer] = {
                "first": _ranked(names, indices.first),
                "total": _ranked(names, indices.total),
                "pairs": _ranked(pairs, indices.pairs),
                "unexplained": _interval(indices.unexplained),
            }
    return found


def _ranked(names: list[str], indices: np.ndarray) -> dict[str, dict[str, float]]:
    return {names[i]: _interval(indices[:, i]) for i in np.argsort(-indices[0], kind="stable")}


def _interval(values: np.ndarray) -> dict[str, float]:
    return dict(zip(("index", "low", "high"), values.tolist(), strict=True))
