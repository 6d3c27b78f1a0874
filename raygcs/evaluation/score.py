"""A surrogate's errors on simulated cases, in physical units."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from raygcs.evaluation import ERROR
from raygcs.metrics.errors import SUMS, error_sums, scores
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.scalers import REFERENCE_PRESSURE
from raygcs.surrogate.surrogate import Surrogate

RMSE_UNITS = {"saturation": 1, "pressure_buildup": REFERENCE_PRESSURE}


def score(
    surrogate: Surrogate,
    cases: Iterable[Case],
    summed: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> dict[str, float]:
    """`<field>_<measure>` for each measure; `error`, the fields' mean relative L2; and `rmse`,
    of both fields together, with pressure in MPa.

    Workers that each score a share of the cases pass `summed`, which adds across them.
    """
    targets = surrogate.config.targets
    total = sum(sums_by_case(surrogate, cases), np.zeros((len(targets), len(SUMS))))
    return named_scores(targets, summed(total))


def sums_by_case(surrogate: Surrogate, cases: Iterable[Case]) -> Iterator[np.ndarray]:
    """Each (target, sum)."""
    for case, fields in surrogate.predict_many(cases):
        yield case_sums(case, fields)


def case_sums(case: Case, fields: dict[str, np.ndarray]) -> np.ndarray:
    inside, (depths, *others) = slice(case.rows), case.grid.centres
    where = case["active"][inside], (depths[inside], *others)
    return np.array(
        [
            error_sums(fields[k][:, inside], case[k][:, inside], *where)
            for k in TARGETS
            if k in fields
        ]
    )


def named_scores(targets: Sequence[str], sums: np.ndarray) -> dict[str, float]:
    by_field = {
        f"{name}_{measure}": value
        for name, row in zip(targets, sums, strict=True)
        for measure, value in scores(row, name).items()
    }
    relative = np.mean([by_field[f"{name}_relative_l2"] for name in targets])
    squared = np.mean([(by_field[f"{name}_rmse"] / RMSE_UNITS[name]) ** 2 for name in targets])
    return {ERROR: float(relative), "rmse": float(squared**0.5)} | by_field
