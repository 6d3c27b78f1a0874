import numpy as np

from raygcs.site.smoother import smoothed


def test_it_reaches_the_posterior_of_a_linear_gaussian_problem():
    rng = np.random.default_rng(0)
    forward, root = rng.normal(size=(3, 5)), rng.normal(size=(5, 5)) / 2
    prior, mean, observed = root @ root.T, np.arange(5.0), np.array([1.0, -2, 3])
    noise = 0.5 * np.eye(3) + 0.3
    gain = prior @ forward.T @ np.linalg.inv(forward @ prior @ forward.T + noise)

    states = rng.multivariate_normal(mean, prior, 40_000)
    found = smoothed(states, states @ forward.T, lambda s: s @ forward.T, observed, noise, rng)
    np.testing.assert_allclose(found.mean(0), mean + gain @ (observed - forward @ mean), atol=0.05)
    np.testing.assert_allclose(np.cov(found.T), prior - gain @ forward @ prior, atol=0.02)
