import numpy as np
import pytest
from scipy.signal import periodogram

from raygcs.metrics.spectrum import power_spectrum


@pytest.mark.parametrize("axis", [0, 1])
def test_the_spectrum_is_scipys_periodogram_averaged_over_the_other_axis(axis):
    field = np.random.default_rng(0).normal(3, 1, (9, 16))
    frequencies, density = periodogram(field, axis=axis)
    ours = power_spectrum(field, axis)
    np.testing.assert_allclose(ours[0], frequencies[1:])
    np.testing.assert_allclose(ours[1], density.mean(axis=1 - axis)[1:])
