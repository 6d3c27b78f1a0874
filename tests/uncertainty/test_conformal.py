import numpy as np
import pytest

from raygcs.uncertainty.conformal import Tally, cases_needed, level_index
from raygcs.uncertainty.spread import Spread


def multiplier(cases, level):
    tally = Tally(1)
    for values in cases:
        tally.add([np.atleast_1d(values)])
    return tally.multipliers()[level_index(level), 0]


@pytest.mark.parametrize(("level", "rank"), [(0.95, 95), (0.9, 90), (0.5, 50), (0.902, 91)])
def test_with_one_value_to_a_case_it_is_split_conformal(level, rank):
    scores = 1.05 ** np.arange(99)
    assert scores[rank - 1] <= multiplier(scores, level) < 1.011 * scores[rank - 1]


def test_new_cases_are_covered_though_a_cases_cells_err_together():
    rng = np.random.default_rng(0)

    def cases(count):  # the large ones err least, so that pooling their cells would undercover
        errors = rng.lognormal(size=count)
        return [error * rng.uniform(0.8, 1.2, int(2 + 20 / error)) for error in errors]

    fresh, covered = cases(500), []
    for _ in range(100):
        found = multiplier(cases(50), 0.9)
        covered.append(np.mean([(case <= found).mean() for case in fresh]))
    assert 0.89 < np.mean(covered) < 0.93
    pooled = np.quantile(np.concatenate(cases(500)), 0.9)
    assert np.mean([(case <= pooled).mean() for case in fresh]) < 0.75


def test_a_level_needs_enough_cases():
    needed = {0.5: 2, 0.9: 10, 0.95: 20, 0.99: 100, 0.996: 250, 0.999: 1000}
    assert {level: cases_needed(level) for level in needed} == needed


def test_the_needed_multiplier_is_the_least_whose_bounded_interval_holds_the_truth():
    rng = np.random.default_rng(0)
    centre, truth = rng.normal(0.5, 0.7, 2000), rng.normal(0.5, 0.5, 2000).clip(0, 1.2)
    for reach in (0.1, 1, 3):
        spread = Spread(centre, np.full(2000, 0.3), rng.random(2000), 0, 1, lambda _, r=reach: r)
        lower, upper = spread.interval(0.95)
        np.testing.assert_array_equal(
            (lower <= truth.clip(max=1)) & (truth.clip(max=1) <= upper),
            spread.needed(truth) <= reach,
        )
        assert lower.min() >= 0 and upper.max() <= 1
