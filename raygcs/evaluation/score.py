"""A surrogate's errors on simulated cases, in physical units."""

from collections.abc import Callable, Iterable

import numpy as np

from raygcs.evaluation import ERROR
from raygcs.metrics.errors import SUMS, error_sums, scores
from raygcs.schema.case import Case
from raygcs.surrogate.surrogate import Surrogate


def score(
    surrogate: Surrogate,
    cases: Iterable[Case],
    summed: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> dict[str, float]:
    """`<field>_relative_l2`, `_rmse` and `_r2`, and `error`, the fields' mean relative L2.

    Workers that each score a share of the cases pass `summed`, which adds across them.
    """
    targets = surrogate.config.targets
    sums = np.zeros((len(targets), len(SUMS)))
    for case, fields in surrogate.predict_many(cases):
        active = case["active"]
        sums += [error_sums(fields[name][:, active], case[name][:, active]) for name in targets]
    by_field = {
        f"{name}_{measure}": value
        for name, row in zip(targets, summed(sums), strict=True)
        for measure, value in scores(row).items()
    }
    return {ERROR: float(np.mean([by_field[f"{name}_relative_l2"] for name in targets]))} | by_field
