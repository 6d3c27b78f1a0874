from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import norm
from skimage.metrics import structural_similarity

from raygcs.metrics.intervals import crps
from raygcs.metrics.similarity import ssim


def test_crps_is_a_normals_exact_one_and_a_points_absolute_error():
    truth = np.linspace(-9, 9, 50)
    z = truth / 2
    exact = 2 * (z * (2 * norm.cdf(z) - 1) + 2 * norm.pdf(z) - np.pi**-0.5)

    def interval(level):
        return tuple(NormalDist(0, 2).inv_cdf((1 + side * level) / 2) for side in (-1, 1))

    np.testing.assert_allclose(crps(interval, truth), exact, rtol=0.015)
    np.testing.assert_allclose(crps(lambda level: (1, 1), truth), abs(truth - 1))


@pytest.mark.parametrize("shape", [(14, 20), (12, 13, 14)])
def test_ssim_is_scikit_images(shape):
    true, noise = np.random.default_rng(0).random((2, 1, *shape))
    ours = ssim(true + noise, true, np.ones(shape, bool))
    options = {"gaussian_weights": True, "use_sample_covariance": False, "full": True}
    theirs = structural_similarity((true + noise)[0], true[0], data_range=np.ptp(true), **options)
    np.testing.assert_allclose(ours[0], theirs[1], atol=1e-9)


def test_cells_outside_the_reservoir_do_not_change_ssim():
    true, active = np.random.default_rng(0).random((2, 6, 9)), np.arange(54).reshape(6, 9) < 30
    np.testing.assert_allclose(ssim(np.where(active, true, np.nan), true, active)[:, active], 1)
