import numpy as np
import pytest

from raygcs.errors import InputError
from raygcs.schema.radial_grid import radial_grid
from raygcs.simulation.grids import parse_shape
from raygcs.simulation.plan import Plan
from raygcs.simulation.radial_patterns import gaussian

TABLE_1 = {
    "rate": (0.2, 2),
    "initial_pressure": (100, 300),
    "temperature": (35, 170),
    "swi": (0.1, 0.3),
    "vg_lambda": (0.3, 0.7),
}


@pytest.fixture(scope="module")
def cases():
    return [Plan.default("radial", (16, 32), 5).draw(i)[0] for i in range(300)]


def test_the_finest_grid_is_the_published_one():
    grid = radial_grid()
    np.testing.assert_allclose(
        grid.edges[1][1:], 0.1 + np.cumsum(3.5938 * 1.035012 ** np.arange(200))
    )
    assert np.round(grid.time[:8]).tolist() == [1, 2, 4, 7, 11, 17, 25, 37]
    assert grid.time[-1] / 365.25 == pytest.approx(30, abs=0.05)


def test_draws_fill_the_ranges_of_table_1(cases):
    drawn = {name: [case[name] for case in cases] for name in TABLE_1}
    drawn["thickness"] = [case.parameters["thickness"] for case in cases]
    for name, (low, high) in (TABLE_1 | {"thickness": (12.5, 200)}).items():
        shares = (np.array(drawn[name]) - low) / (high - low)
        assert 0 <= shares.min() < 0.03 and 0.97 < shares.max() <= 1, name
    ratios = np.concatenate([c["perm_h"][c["active"]] / c["perm_v"][c["active"]] for c in cases])
    assert 1 <= ratios.min() < 1.2 and 130 < ratios.max() <= 150
    assert {case.parameters["materials"] for case in cases} == {1, 2, 3, 4, 5, 6}


def test_the_well_is_open_in_one_interval_of_the_first_ring(cases):
    for case in cases:
        rows = np.flatnonzero(case["perforation"][:, 0])
        assert len(rows) == case["perforation"].sum() == rows[-1] - rows[0] + 1


def test_thickness_is_not_tied_to_rows_and_a_reservoir_is_the_same_on_any_grid(cases):
    for coarse in cases[:20]:
        fine = Plan.default("radial", (96, 200), 5).draw(coarse.realisation)[0]
        pores = [(case["porosity"] * case.grid.volumes).sum() for case in (coarse, fine)]
        assert pores[0] == pytest.approx(pores[1], rel=0.04)
        assert coarse["rate"] == fine["rate"]


def test_the_gaussian_field_has_its_stated_correlation():
    rng, z, r = np.random.default_rng(0), np.array([0.0, 4, 20]), np.array([1.0, 30, 400])
    fields = np.array([gaussian(rng, z, r, 10, 100).ravel() for _ in range(6000)])
    along = [np.exp(-np.abs(x[:, None] - x) / length) for x, length in ((z, 10), (r, 100))]
    np.testing.assert_allclose(np.cov(fields.T), np.kron(*along), atol=0.06)


@pytest.mark.parametrize("text", ["97x200", "16x201", "0x8", "16", "4x4x4", "ax8"])
def test_an_impossible_grid_is_refused(text):
    with pytest.raises(InputError, match="--grid"):
        parse_shape(text, "radial")
