import numpy as np
import pytest

from raygcs.site.monitoring import explained


def test_a_reading_removes_what_bayes_rule_says():
    truth, other = np.random.default_rng(0).normal(size=(2, 20_000))
    assert explained(2 * truth[:, None], truth) == pytest.approx(4 / 5, abs=0.01)
    assert explained(np.column_stack([truth, truth]), truth) == pytest.approx(2 / 3, abs=0.01)
    assert explained(100 * truth[:, None], truth + other) == pytest.approx(1 / 2, abs=0.02)


def test_many_idle_readings_remove_nothing():
    rng = np.random.default_rng(0)
    shares = [explained(rng.normal(0, 100, (200, 40)), rng.normal(size=200)) for _ in range(20)]
    assert np.mean(shares) < 0.04  # a plain fit would claim 0.2
