"""A final scoring: the fields, the further outputs, and how well the CO2 adds up."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from raygcs.evaluation.score import case_sums, named_scores
from raygcs.metrics.errors import relative_norm
from raygcs.physics.balance import mass_balance
from raygcs.physics.inventory import TRAPPED, Inventory
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.surrogate import Fields, Surrogate


def full_score(surrogate: Surrogate, cases: Iterable[Case]) -> dict[str, float]:
    """What `score` gives, and the means over cases of whatever else the outputs allow."""
    sums, further = np.zeros(()), defaultdict(list)
    for case, fields in surrogate.predict_many(cases):
        sums = sums + case_sums(case, fields)
        for name, value in _further(case, fields).items():
            further[name].append(value)
    means = {name: float(np.mean(values)) for name, values in further.items()}
    return named_scores(surrogate.config.targets, sums) | means


def _further(case: Case, fields: Fields) -> dict[str, float]:
    found = {name: float(abs(error).max()) for name, error in mass_balance(case, fields).items()}
    for name in (name for name in fields if name in case and name not in TARGETS):
        error = fields[name] - case[name]
        if name == "dissolved":
            found["dissolved_relative_l2"] = relative_norm(error, case[name])
        else:
            found[f"{name}_rmse"] = np.square(error).mean() ** 0.5
    if "mass_error" in found and "dissolved" in case and "swi" in case:
        both = map(Inventory(case).masses, (fields, case.values))
        ours, true = (
            np.array([masses[name] for name in ("mobile_mass", *TRAPPED)]) for masses in both
        )
        found["trapping_error"] = abs(ours - true).max() / max(true.sum(axis=0).max(), 1e-9)
    return found
