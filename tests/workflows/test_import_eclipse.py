"""Flow writes these runs from a deck that shares nothing with those of `simulate`."""

import shutil

import numpy as np
import pytest
import resfo

import raygcs
from raygcs.errors import InputError
from raygcs.simulation.flow import run_deck

pytest.importorskip("opm")

NZ, NY, NX = 3, 4, 5
INACTIVE = (0, 0, 2)
MT_PER_YEAR = 1.868e-9 * 365.25  # of one sm³ a day
FIELD = {"m": 1 / 0.3048, "bar": 14.5037738, "gas": 1 / 28.3168466, "liquid": 6.28981077}


def numbers(values):
    return "\n".join(f"{value:.8g}" for value in np.ravel(values)) + " /"


def deck(seed=0, units="METRIC", rate=20_000, days=200, dx=100, vectors="WGIT\n/\nWBHP\n/"):
    """A slanted, thickening corner-point grid with a hole. A injects all along; B, which is held at
    its limit, from the second report to the third; P produces."""
    m, bar, gas, liquid = FIELD.values() if units == "FIELD" else (1, 1, 1, 1)
    y, x = np.mgrid[: NY + 1, : NX + 1]
    pillars = np.stack([dx * x, 80 * y, 1900 + 0 * x, dx * x + 20, 80 * y, 2100 + 0 * x], axis=-1)
    surfaces = 2000 + 3 * x + np.arange(NZ + 1)[:, None, None] * (8 + y)
    corners = surfaces.repeat(2, 0).repeat(2, 1).repeat(2, 2)[1:-1, 1:-1, 1:-1]
    active = np.ones((NZ, NY, NX))
    active[INACTIVE] = 0
    permeability = np.random.default_rng(seed).uniform(50, 300, active.shape)
    co2 = [(50, 0.01), (400, 0.002)]
    return f"""RUNSPEC
DIMENS
{NX} {NY} {NZ} /
OIL
WATER
GAS
DISGAS
{units}
WELLDIMS
3 3 1 3 /
TABDIMS
/
EQLDIMS
/
START
1 JAN 2030 /
UNIFOUT
GRID
INIT
COORD
{numbers(m * pillars)}
ZCORN
{numbers(m * corners)}
ACTNUM
{numbers(active)}
PORO
{active.size}*0.25 /
NTG
{active.size}*0.8 /
PERMX
{numbers(permeability)}
PERMY
{numbers(permeability / 2)}
PERMZ
{numbers(permeability / 10)}
PROPS
ROCK
{200 * bar} {1e-3 / bar} /
DENSITY
{numbers(np.array([1000, 1000, 1.868]) * (0.0624279606 if units == "FIELD" else 1))}
PVTW
{200 * bar} 1 {4e-5 / bar} 0.5 0 /
PVDG
{numbers([(p * bar, volume * liquid / gas, 0.05) for p, volume in co2])}
PVTO
{numbers([0, 50 * bar, 1.01, 0.5, 450 * bar, 1, 0.5])}
{numbers([1e-3 * gas / liquid, 400 * bar, 1.0013, 0.5, 450 * bar, 1, 0.5])}
/
SWOF
0 0 1 0 1 1 0 0 /
SGOF
0 0 1 0 0.4 0.2 0.2 0 0.8 1 0 0 /
SOLUTION
EQUIL
{2000 * m} {200 * bar} {3000 * m} 0 {1000 * m} 0 1 0 0 /
RSVD
{1000 * m} 0 {3000 * m} 0 /
RPTRST
BASIC=2 /
SUMMARY
FGIT
{vectors}
SCHEDULE
WELSPECS
A G 1 1 1* GAS /
P G 3 2 1* OIL /
/
COMPDAT
A 1 1 2 3 OPEN 2* {0.2 * m} /
P 3 2 3 3 OPEN 2* {0.2 * m} /
/
WCONINJE
A GAS OPEN RATE {rate * gas} 1* {400 * bar} /
/
WCONPROD
P OPEN ORAT {30 * liquid} 4* {60 * bar} /
/
TSTEP
2*{days} /
WELSPECS
B G 5 4 1* GAS /
/
COMPDAT
B 5 4 1 1 OPEN 2* {0.2 * m} /
/
WCONINJE
B GAS OPEN RATE {5e6 * gas} 1* {260 * bar} /
/
TSTEP
{days} /
WELOPEN
B SHUT /
/
TSTEP
{days} /
END
"""


def written(folder, text):
    folder.mkdir(parents=True)
    (folder / "SITE.DATA").write_text(text)
    assert run_deck(folder / "SITE.DATA", 600) is None
    return folder


def imported(source, tmp_path, name="data"):
    return raygcs.open_dataset(raygcs.import_data(source, out=tmp_path / name)["data"])


@pytest.fixture(scope="module")
def ensemble(tmp_path_factory):
    root = tmp_path_factory.mktemp("ensemble")
    for i in (0, 1, 2, 10):
        written(root / f"realization-{i}" / "model", deck(seed=i, rate=20_000 + 1000 * i))
    return root


@pytest.fixture(scope="module")
def first(ensemble, tmp_path_factory):
    return imported(ensemble / "realization-0/model/SITE.EGRID", tmp_path_factory.mktemp("one"))[0]


@pytest.fixture
def copied(ensemble, tmp_path):
    return shutil.copytree(ensemble, tmp_path / "runs")


def test_cells_and_fields_are_the_files(ensemble, first):
    active = first["active"]
    assert first.grid.shape == (NZ, NY, NX) and np.argwhere(~active).tolist() == [list(INACTIVE)]
    np.testing.assert_allclose([edges[-1] for edges in first.grid.edges], [30, 320, 500])
    assert first.grid.time == (200, 400, 600, 800)
    restart = resfo.read(ensemble / "realization-0/model/SITE.UNRST")
    gas, pressure = (
        np.array([a for k, a in restart if k == key]) for key in ("SGAS    ", "PRESSURE")
    )
    assert gas.max() > 0.1
    np.testing.assert_array_equal(first["saturation"][:, active], gas[1:])
    np.testing.assert_allclose(first["pressure_buildup"][:, active], pressure[1:] - pressure[0])

    permeability = np.random.default_rng(0).uniform(50, 300, active.shape) * active
    for name, factor in {"perm_h": 0.8, "perm_y": 0.4, "perm_v": 0.1}.items():
        np.testing.assert_allclose(first[name], factor * permeability, rtol=1e-6)
    thickness = 8.5 + np.arange(NY)[:, None]
    np.testing.assert_allclose(first.pore_volumes, 0.2 * 8000 * thickness * active, rtol=1e-3)
    np.testing.assert_allclose(first["cell_depth"][1, 0], 8.5 + 3 * np.arange(NX), atol=1e-3)


def test_wells_come_with_what_was_asked_and_what_they_did(first):
    wells = [np.argwhere(first["well_number"] == number).tolist() for number in (1, 2, 3)]
    assert wells == [[[1, 0, 0], [2, 0, 0]], [[0, 3, 4]], [[2, 1, 2]]]
    asked = first["rate"] * first["well_share"].T / MT_PER_YEAR
    np.testing.assert_allclose(asked, [[20_000] * 4, [0, 0, 5e6, 0], [0] * 4], rtol=1e-4)
    achieved = first["achieved_rate"].T / MT_PER_YEAR
    np.testing.assert_allclose(achieved[0], 20_000, rtol=1e-4)
    assert 0 < achieved[1, 2] < 1e6 and first["well_pressure"][2, 1] == pytest.approx(260)
    np.testing.assert_allclose(first["pressure_limit"], [400, 260, 0])
    np.testing.assert_allclose(first["brine_rate"], [[0, 0, 30]] * 4, rtol=1e-4)
    assert first["well_pressure"].min() > 150  # shut, or not drilled yet


@pytest.mark.parametrize(
    "text",
    [deck(units="FIELD"), deck(vectors=""), deck().replace("UNIFOUT\n", "")],
    ids=["field units", "no well vectors", "a file for each step"],
)
def test_a_run_written_another_way_gives_the_same_case(first, tmp_path, text):
    other = imported(written(tmp_path / "run", text), tmp_path)[0]
    assert other.grid.matches(first.grid) and other.values.keys() == first.values.keys()
    for name, values in first.values.items():
        np.testing.assert_allclose(other[name], values, atol=0.01 * values.max(), err_msg=name)


def test_a_well_run_on_pressure_alone_was_asked_for_what_it_injected(tmp_path):
    text = deck().replace(f"RATE {5e6}", "RATE 1e9")
    case = imported(written(tmp_path / "run", text), tmp_path)[0]
    np.testing.assert_allclose(case["rate"] * case["well_share"], case["achieved_rate"], rtol=1e-4)


def test_a_run_without_wells_or_summary_is_a_case(tmp_path):
    still = deck(vectors="").split("WELSPECS")[0] + "TSTEP\n10 /\nEND\n"
    for path in written(tmp_path / "run", still).glob("*SM*"):
        path.unlink()
    case = imported(tmp_path / "run", tmp_path)[0]
    assert case["rate"] == 0 and not case["perforation"].any() and "well_share" not in case


def test_a_folder_is_read_in_the_order_of_its_numbers_however_it_was_copied(copied, tmp_path):
    for path in list((copied / "realization-2").rglob("SITE.*")):
        path.rename(path.with_name(path.name.lower()))
    (copied / "realization-0/model/._SITE.EGRID").write_text("what macOS leaves on a copy")
    (copied / "realization-1").rename(tmp_path / "elsewhere")
    (copied / "realization-1").symlink_to(tmp_path / "elsewhere")
    data = imported(copied, tmp_path)
    rates = [case["achieved_rate"][0, 0] / MT_PER_YEAR for case in data]
    np.testing.assert_allclose(rates, [20_000, 21_000, 22_000, 30_000], rtol=1e-4)
    last = {"run": "realization-10/model/SITE", "wells": ["A", "B", "P"]}
    assert data.manifest.source["runs"][-1] == last


@pytest.mark.parametrize("suffix", ["EGRID", "INIT", "UNRST", "SMSPEC", "UNSMRY"])
@pytest.mark.parametrize("kept", [None, 0, 0.5, 0.999])
def test_a_missing_or_truncated_file_is_named(copied, tmp_path, suffix, kept):
    path = copied / f"realization-2/model/SITE.{suffix}"
    whole = path.read_bytes()
    path.unlink() if kept is None else path.write_bytes(whole[: int(kept * len(whole))])
    cause = "missing" if kept is None else "truncated"
    with pytest.raises(InputError, match=f"realization-2/model/SITE.{suffix}.*{cause}"):
        raygcs.import_data(copied, out=tmp_path / "data")
    assert list(tmp_path.iterdir()) == [copied]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"dx": 120}, "EGRID has a grid with cells of other"), ({"days": 150}, "UNRST .* day 150 in")],
)
def test_runs_that_disagree_are_named(copied, tmp_path, change, message):
    written(copied / "realization-3", deck(**change))
    with pytest.raises(InputError, match=f"realization-3/SITE.{message}.*"):
        raygcs.import_data(copied, out=tmp_path / "data")


def test_an_ensemble_goes_from_import_to_a_trained_surrogate(ensemble, tmp_path, command):
    data, model = tmp_path / "data", tmp_path / "model"
    assert command("import", ensemble, "--out", data, "--json")["cases"] == 4
    command(
        "train",
        "--model",
        "fno",
        "--data",
        data,
        "--epochs",
        150,
        "--set",
        "modes=2",
        "--out",
        model,
    )
    scores = command("evaluate", model, "--data", data, "--split", "train", "--json")["scores"]
    assert scores["train"]["pressure_buildup_r2"] > 0.8
