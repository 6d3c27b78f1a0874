import numpy as np
import pytest
from sklearn.metrics import r2_score, root_mean_squared_error

from raygcs.metrics.errors import error_sums, scores


def test_scores_from_sums_match_scikit_learn():
    rng = np.random.default_rng(0)
    true = [rng.normal(5, 2, size) for size in (10, 300, 41)]
    predicted = [case * factor for case, factor in zip(true, (1.1, 0.8, 1.3), strict=True)]
    result = scores(sum(map(error_sums, predicted, true)))
    together = np.concatenate(true), np.concatenate(predicted)
    assert result["r2"] == pytest.approx(r2_score(*together))
    assert result["rmse"] == pytest.approx(root_mean_squared_error(*together))
    assert result["relative_l2"] == pytest.approx((0.1 + 0.2 + 0.3) / 3)
