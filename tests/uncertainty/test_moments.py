from functools import reduce

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from raygcs.uncertainty.moments import Moments


@given(st.lists(st.integers(1, 20), min_size=2, max_size=8))
def test_streamed_moments_match_numpy_even_far_from_zero(sizes):
    samples = np.random.default_rng(0).normal(1e6, 1e-2, (sum(sizes), 3))
    moments = reduce(Moments.merged, map(Moments.of, np.split(samples, np.cumsum(sizes)[:-1])))
    np.testing.assert_allclose(moments.mean, samples.mean(axis=0), rtol=1e-14)
    np.testing.assert_allclose(moments.std, samples.std(axis=0, ddof=1), rtol=1e-6)
