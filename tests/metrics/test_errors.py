import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from raygcs.metrics.errors import error_sums, scores

CENTRES = (np.array([1.0, 3, 4, 9]), np.array([0.5, 2, 7, 20, 90]))
EVERYWHERE = np.ones((4, 5), bool)


@pytest.fixture
def cases():
    """(predicted, true, active), with nonsense outside the reservoir."""
    rng, found = np.random.default_rng(0), []
    for _ in range(3):
        active = rng.random((4, 5)) < 0.8
        true = rng.random((6, 4, 5)) * (rng.random((6, 4, 5)) < 0.5)
        predicted = true + rng.normal(0, 0.02, true.shape)
        found.append((np.where(active, predicted, 1e6), true, active))
    return found


def scored(cases, field):
    return scores(sum(error_sums(*case, CENTRES) for case in cases), field)


def test_pooled_scores_match_scikit_learn(cases):
    result = scored(cases, "saturation")
    predicted, true = (np.concatenate([c[i][:, c[2]].ravel() for c in cases]) for i in (0, 1))
    assert result["r2"] == pytest.approx(r2_score(true, predicted))
    assert result["rmse"] == pytest.approx(root_mean_squared_error(true, predicted))
    plume = (true > 0.01) | (predicted > 0.01)
    assert (plume != (true > 0.01)).any() and not plume.all()
    assert result["mpe"] == pytest.approx(mean_absolute_error(true[plume], predicted[plume]))
    assert result["plume_r2"] == pytest.approx(r2_score(true[plume], predicted[plume]))


def test_mre_is_the_mean_of_each_cases_error_over_its_range(cases):
    each = [mean_absolute_error(t[:, a], p[:, a]) / np.ptp(t[:, a]) for p, t, a in cases]
    assert scored(cases, "pressure_buildup")["mre"] == pytest.approx(np.mean(each))


def test_a_field_scaled_by_a_factor_has_that_relative_error_in_value_and_slope(cases):
    scaled = [
        (true * f, true, active)
        for (_, true, active), f in zip(cases, (1.1, 0.8, 1.6), strict=True)
    ]
    result = scored(scaled, "saturation")
    for measure in ("relative_l2", "relative_l2_dr", "relative_l2_dz"):
        assert result[measure] == pytest.approx((0.1 + 0.2 + 0.6) / 3)


def test_slopes_are_taken_over_the_real_spacing_and_between_active_cells():
    z, r = np.meshgrid(*CENTRES, indexing="ij")
    true, active = (2 * z + 5 * r)[None], z < 5
    predicted = np.where(active, true + 7 + 0.5 * z + r**2, -1e6)
    result = scored([(predicted, true, active)], "pressure_buildup")
    assert result["relative_l2_dz"] == pytest.approx(0.5 / 2)
    slopes = CENTRES[1][1:] + CENTRES[1][:-1]  # of r², between neighbours
    assert result["relative_l2_dr"] == pytest.approx(np.sqrt(np.mean(slopes**2)) / 5)


def test_no_plume_and_no_gradient_give_finite_scores():
    nothing = np.zeros((2, 4, 5))
    for field in ("saturation", "pressure_buildup"):
        assert np.isfinite(list(scored([(nothing, nothing, EVERYWHERE)], field).values())).all()
