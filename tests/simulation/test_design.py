import numpy as np

from raygcs.simulation.design import Focus, latin_hypercube


def test_a_latin_hypercube_has_one_run_in_every_band_and_no_ties_between_parameters():
    points = latin_hypercube(seed=0, first=0, count=400, dimensions=18)
    assert (np.sort((400 * points).astype(int), axis=0) == np.arange(400)[:, None]).all()
    assert np.abs(np.corrcoef(points.T) - np.eye(18)).max() < 0.2
    assert not np.allclose(points, latin_hypercube(seed=0, first=400, count=400, dimensions=18))


def test_focused_runs_lie_where_the_outputs_change_fastest():
    points = latin_hypercube(seed=0, first=0, count=80, dimensions=6)
    cliff = np.tanh((points[:, 2] - 0.7) / 0.08) + np.random.default_rng(0).normal(0, 0.03, 80)
    focus = Focus(points, np.column_stack([cliff, 300 * points[:, 4]]), seed=0)
    focused = np.array([focus.point(realisation) for realisation in range(30)])
    assert (np.abs(focused[:, 2] - 0.7) < 0.15).mean() > 0.9  # by chance, 0.3
    assert np.ptp(focused[:, 0]) > 0.7
