import numpy as np
import pytest

from raygcs.errors import InputError
from raygcs.site.logs import read_log
from raygcs.site.realisations import Ensemble

LOGS = "[{well: INJ-1, file: log.csv}]"


def test_a_las_file_and_a_spreadsheet_give_the_same_log(site_file, tmp_path):
    las = site_file().with_name("east.las")
    rows = [line.split() for line in las.read_text().partition("~ASCII\n")[2].splitlines()]
    lines = ["Depth [ft];GR;Perm (mD);PHIE;", *(f"{z};80;{k};{phi};" for z, k, phi in rows), ";;;;"]
    (tmp_path / "log.csv").write_bytes("\r\n".join(lines).replace(".", ",").encode("utf-8-sig"))
    las.write_bytes(las.read_bytes().replace(b"invented", "60 °C".encode("cp1252")))
    ours, theirs = read_log(tmp_path / "log.csv", {}).curves, read_log(las, {}).curves
    assert ours["permeability"].shape == (2, len(rows) - 1)  # one is null
    assert ours["porosity"][:, 0] == pytest.approx([5100 * 0.3048, float(rows[0][2])])
    for curve in ours:
        np.testing.assert_allclose(ours[curve], theirs[curve])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("depth (m),PHIE,PHIT\n1810,0.2,0.25", "line 1: phie and phit could both"),
        ("depth (m),GR\n1810,80", "line 1: a log needs"),
        ("depth,porosity\n1810,0.2", "line 2: depth is 1810, with no unit"),
        ("depth (m),porosity\n1810,0.2\n1811,21", "line 3: porosity is 21"),
        ("depth (m),porosity\n1810,0,2", "line 2: a value has no heading"),
        ("depth (ft),porosity\n1810,0.2", "no values from 1,800 to 1,900 m"),
    ],
)
def test_a_doubtful_log_is_refused(reservoirs, tmp_path, text, cause):
    (tmp_path / "log.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        reservoirs(logs=LOGS)


def test_realisations_honour_a_log_and_forget_it_far_away(reservoirs, tmp_path):
    depths = 1800.25 + np.arange(100) / 2
    perms = np.where(depths < 1825, 40, 600)
    rows = (f"{z},{k},0.17" for z, k in zip(depths, perms, strict=True))
    (tmp_path / "log.csv").write_text("\n".join(["depth (m),k (mD),porosity", *rows]))
    free, held = (Ensemble.of(each, 4, 0).cases() for each in (reservoirs(), reservoirs(logs=LOGS)))
    for plain, logged in zip(free, held, strict=True):
        assert logged["perm_h"][:6, 0] == pytest.approx([40] * 3 + [600] * 3, rel=1e-4)
        assert logged["porosity"][:6, 0] == pytest.approx(0.17, rel=1e-4)
        ratios = [case["perm_v"][:6, :30] / case["perm_h"][:6, :30] for case in (plain, logged)]
        np.testing.assert_allclose(*ratios, rtol=1e-5)
        np.testing.assert_allclose(logged["perm_h"][:, 37:], plain["perm_h"][:, 37:], rtol=1e-3)
