import numpy as np
import pytest

from raygcs.site.sobol import sobol_indices


@pytest.mark.parametrize("seed", range(3))
def test_indices_match_ishigamis_exact_values(seed):
    shares, a, b = np.random.default_rng(seed).random((256, 3)), 7, 0.1
    x, y, z = (np.pi * (2 * shares - 1)).T
    found = sobol_indices(shares, np.sin(x) * (1 + b * z**4) + a * np.sin(y) ** 2)
    parts = np.array([(1 + b * np.pi**4 / 5) ** 2 / 2, a**2 / 8, 8 * b**2 * np.pi**8 / 225])
    of_x, of_y, of_xz = parts / parts.sum()
    assert found.first[0] == pytest.approx([of_x, of_y, 0], abs=0.005)
    assert found.total[0] == pytest.approx([of_x + of_xz, of_y, of_xz], abs=0.005)
    assert found.pairs[0] == pytest.approx([0, of_xz, 0], abs=0.005)


def test_intervals_hold_the_truth_beside_noise_and_idle_inputs():
    held, exact = [], np.array([4, 1, 0, 0, 0, 1, 0, 2]) / 8
    for seed in range(12):
        rng = np.random.default_rng(seed)
        shares = rng.random((256, 5))
        x = 12**0.5 * (shares - 0.5).T
        found = sobol_indices(shares, 2 * x[0] + x[1] + x[0] * x[1] + rng.normal(0, 2**0.5, 256))
        _, low, high = np.column_stack([found.first, found.pairs[:, :2], found.unexplained])
        held.append((low <= exact) & (exact <= high))
        assert (high - low).max() < 0.3
    assert np.mean(held, axis=0).min() >= 0.8
