import numpy as np
import pytest
from scipy.stats import binned_statistic

from raygcs.metrics.heterogeneity import log_spread, rmse_by_spread


def test_two_rocks_two_decades_apart_have_a_spread_of_one():
    permeability = np.array([[10.0, 1000], [1000, 10], [0, 0]])
    assert log_spread(permeability, permeability > 0) == pytest.approx(1)


def test_bins_are_scipys_between_quantiles():
    spreads, rmse = np.random.default_rng(0).random((2, 40))
    edges = np.quantile(spreads, np.linspace(0, 1, 6))
    expected = binned_statistic(spreads, [spreads, rmse], bins=edges).statistic
    np.testing.assert_allclose(rmse_by_spread(spreads, rmse), expected)
