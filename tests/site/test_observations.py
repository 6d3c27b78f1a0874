import numpy as np
import pytest

from raygcs.errors import InputError
from raygcs.site.observations import read_observations

OUTPUTS = ("saturation", "pressure_buildup", "well_pressure")
HEAD = "well,time (yr),depth (m),pressure (bar),saturation\n"
CLEAN = HEAD + "OBS-1,4,1805,201.5,0.25\nINJ-1,4,1805,230,\n"


@pytest.fixture
def read(reservoirs, tmp_path):
    def read(content, outputs=OUTPUTS, **changes):
        (tmp_path / "seen.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_observations(tmp_path / "seen.csv", reservoirs(**changes), outputs)

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        "# from the field\n\n" + CLEAN.replace(",", "\t") + "\t\t\n\n",
        CLEAN + "OBS-1,4,1805,201.5,0.25\nOBS-2,5,1805,#N/A,-999.25\n",
        "Well, Date ,Depth [km],Saturation (%),Pressure,Comment\n"
        'inj-1,2034-01-01,1.805,,23 MPa,"a, b"\n'
        "obs-1 ,2034-01-01 00:00,1.805,25,20150 kPa\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    clean, found = read(CLEAN, start="2030-01-01"), read(content, start="2030-01-01")
    assert found.probes == clean.probes and len(found.probes) == 3
    np.testing.assert_allclose(found.values, clean.values)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "OBS-9,1,1805,200,", "line 4: well is an unknown well 'OBS-9'"),
        (CLEAN + "OBS-1,2031,1805,200,", "line 4: time is 2031 yr"),
        (CLEAN + "OBS-1,1,,200,", "line 4: depth is missing"),
        (CLEAN + "OBS-1,1,5900,200,", "line 4: depth is 5,900 m"),
        (CLEAN + "OBS-1,1,1805,200,25", "line 4: saturation is 25"),
        (CLEAN + "OBS-1,1,1805,200,5,0,2", "line 4: a value has no heading"),
        (CLEAN + '"OBS-1,1,1805,200,', "line 4: unexpected end"),
        (CLEAN.replace("pressure", "presure"), "line 1: .*Did you mean 'pressure'"),
        (CLEAN.replace(" (bar)", ""), "line 2: pressure is 201.5, with no unit"),
        (CLEAN.replace("time (yr)", "date"), "line 1: dates need `start"),
        (CLEAN.encode("utf-16"), "line 1: it is not UTF-8"),
        (HEAD, "holds no observations"),
        ("", "line 1: the headings must be"),
    ],
)
def test_a_fault_is_named_with_its_line(read, content, cause):
    with pytest.raises(InputError, match=f"seen.csv,? {cause}"):
        read(content)


def test_pressures_are_not_read_against_an_assumed_initial_pressure(read):
    with pytest.raises(InputError, match="initial pressure"):
        read(CLEAN, pressure=None)


def test_what_the_surrogate_cannot_predict_is_refused(read):
    with pytest.raises(InputError, match="line 3: pressure needs .* well_pressure"):
        read(CLEAN, OUTPUTS[:2])
