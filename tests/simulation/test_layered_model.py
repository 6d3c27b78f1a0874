import numpy as np
import pytest

from raygcs.errors import InputError
from raygcs.simulation.design import latin_hypercube
from raygcs.simulation.fractures import fracture_permeability
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior
from raygcs.simulation.random_field import exponential_field

M2_PER_MD = 9.869233e-16
# As published, with the factor from our unit to the paper's.
TABLE_2 = {
    "aquifer_perm": (1e-14, 1e-12, M2_PER_MD),
    "aquitard_perm": (1e-17, 1e-15, M2_PER_MD),
    "log_perm_variance": (0.5, 2, 1),
    "aquifer_porosity": (0.1, 0.3, 1),
    "aquitard_porosity": (0.05, 0.15, 1),
    "porosity_variance": (0.001, 0.01, 1),
    "sgr": (0.05, 0.3, 1),
    "swi": (0.1, 0.4, 1),
    "co2_exponent": (1.5, 4, 1),
    "brine_exponent": (1.5, 4, 1),
    "entry_pressure": (1e4, 1e6, 1e5),
    "pore_index": (0.3, 0.7, 1),
    "anisotropy": (0.01, 0.5, 1),
    "length_h": (500, 5000, 1),
    "length_z": (5, 50, 1),
    "rate": (0.5, 2, 1),
    "injection_time": (10, 30, 1),
    "regional_gradient": (0, 500, 100),
}


@pytest.mark.parametrize("kind", ["section", "box"])
def test_a_design_fills_the_ranges_of_table_2(kind):
    prior = read_prior(kind)
    drawn = [prior.at(point) for point in latin_hypercube(0, 0, 200, len(prior.varied))]
    for name, (low, high, factor) in TABLE_2.items():
        shares = (factor * np.array([each[name] for each in drawn]) - low) / (high - low)
        assert -0.001 < shares.min() < 0.01 and 0.97 < shares.max() < 1, name


def test_the_random_field_has_the_anisotropic_exponential_variogram():
    # Every other cell is so small that it is a point.
    lags, lengths = (10, 1500, 400), (20, 1000, 1000)
    edges = [np.array([0, 1e-6, lag, lag + 1e-6]) for lag in lags]
    rng = np.random.default_rng(0)
    corners = np.array([exponential_field(rng, edges, lengths)[::2, ::2, ::2] for _ in range(1500)])
    for corner in np.ndindex(2, 2, 2):
        distance = np.linalg.norm(np.multiply(corner, lags) / lengths)
        covariance = (corners[:, 0, 0, 0] * corners[:, *corner]).mean()
        assert covariance == pytest.approx(np.exp(-distance), abs=0.09)


def test_a_realisation_is_the_same_rock_on_any_grid():
    coarse, fine = (Plan.default("box", (5, n, n), 0).draw(4)[0] for n in (4, 12))
    averaged = np.log(fine["perm_h"]).reshape(5, 4, 3, 4, 3).mean(axis=(2, 4))
    np.testing.assert_allclose(np.log(coarse["perm_h"]), averaged, atol=1e-4)


def test_five_layers_alternate_and_wells_are_open_in_the_bottom_aquifer(plain_layers):
    case = plain_layers((10, 4, 4), aquifer_perm=100, aquitard_perm=0.1, wells=3)
    np.testing.assert_allclose(case["perm_h"][:, 0, 0], np.repeat([100, 0.1, 100, 0.1, 100], 2))
    assert (case["perforation"].sum(axis=(1, 2)) == [0] * 8 + [3, 3]).all()
    assert case["well_share"].sum(axis=1) == pytest.approx(1)
    assert case["entry_pressure"][2, 0, 0] > 10 * case["entry_pressure"][0, 0, 0]


def test_a_paired_section_is_the_boxs_plane_through_its_first_well():
    for realisation in range(4):
        box, section = Plan.default("paired", (5, 6, 8), 0).draw(realisation)
        row = np.argwhere(box["well_number"] == 1)[0, 1]
        for name in ("perm_h", "perm_v", "porosity", "cell_depth"):
            np.testing.assert_allclose(section[name], box[name][:, row], rtol=1e-5, atol=1e-4)
        np.testing.assert_array_equal(section["well_number"], box["well_number"].max(axis=1))
        assert section.parameters == box.parameters


def test_a_fracture_adds_its_conductivity_times_its_length():
    drawn = {"fractures": 7, "fracture_length": 900, "fracture_conductivity": 2e4}
    edges, sizes = np.linspace(-1000, 6000, 15), {"size_x": 5000, "size_y": 5000}
    z, y, x = fracture_permeability(np.random.default_rng(0), drawn | sizes, edges, edges)
    assert z.sum() * 500**2 == pytest.approx(7 * 900 * 2e4)
    np.testing.assert_allclose(x + y, z)


def test_a_prior_file_changes_only_what_it_names_however_it_is_typed(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_bytes(
        b"\xef\xbb\xbflength_h: 1e3\r\nopen_east: no\r\nrate: {low: 1e-1, high: 1}\r\n"
    )
    prior = read_prior("box", path)
    assert [prior.extent(name) for name in ("length_h", "open_east", "rate", "swi")] == [
        (1000, 1000),
        (0, 0),
        (0.1, 1),
        (0.1, 0.4),
    ]


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("box", "aquifer_prem: 100", "Did you mean 'aquifer_perm'"),
        ("radial", "dip_x: 1", "unknown radial parameter 'dip_x'"),
        ("box", "rate: {low: 2, high: 1}", "rate: low must be below high"),
        ("box", "aquifer_perm: 1.0e-13", "aquifer_perm has 1e-13; .* mD"),
        ("box", "aquifer_porosity: {low: 10, high: 30}", "as a fraction"),
        ("box", "rate: 1 Mt/yr", "without its unit"),
        ("box", "rate: .nan", "rate has nan"),
        ("box", "rate:", "rate has 'None'"),
        ("box", "rate: []", "must list"),
        ("box", "wells: {low: 1, high: 3}", "whole number"),
        ("section", "size_x: [4000, 5000]", "the same in all cases"),
        ("box", "dip_x: 30", "pressure at the crest"),
        ("box", "rate: 1\nrate: 2", "repeated on line 2"),
        ("box", "- 1", "key: value"),
    ],
)
def test_a_bad_prior_is_refused_with_its_file_and_the_cause(tmp_path, kind, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        read_prior(kind, tmp_path / "mine.yaml")
