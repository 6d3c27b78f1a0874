import pytest

from raygcs.errors import InputError
from raygcs.site.quantities import QUANTITIES, RATE

MEASURES = {name: each.measure for name, each in QUANTITIES.items()} | {"rate": RATE}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("depth", "5,000 ft", 1524),
        ("depth", "1 800m", 1800),
        ("depth", "1\xa0800\xa0M", 1800),
        ("depth", "1,8 km", 1800),
        ("depth", "1800 metres", 1800),
        ("rate", "1500 kt/yr", 1.5),
        ("rate", "1.5 Mtpa", 1.5),
        ("rate", "1,500,000 tonnes per year", 1.5),
        ("rate", "2000 t/d", 0.7305),
        ("rate", "10 kg/s", 0.315576),
        ("permeability", "150 md", 150),
        ("permeability", "0.15 D", 150),
        ("permeability", "9.869233e-14 m²", 100),
        ("temperature", "149 F", 65),
        ("temperature", "338.15 K", 65),
        ("temperature", "65 deg C", 65),
        ("pressure", "2900.755 psia", 200),
        ("pressure", "20 MPA", 200),
        ("fracture_gradient", "0.7 psi/ft", 0.158344),
        ("fracture_gradient", "1.6 sg", 0.156906),
        ("fracture_gradient", "13.5 ppg", 0.158638),
        ("salinity", "35,000 ppm", 0.035),
        ("salinity", "107.07 g/L", 0.1),  # the CRC handbook's density of 10% NaCl
        ("porosity", "21%", 0.21),
        ("dip_x", "−1.5°", -1.5),
        ("injection_time", "240 months", 20),
    ],
)
def test_a_value_is_read_as_engineers_write_it(name, text, expected):
    assert MEASURES[name].read(text, name) == pytest.approx(expected, rel=2e-4)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("depth", "1800", "no unit"),
        ("depth", "1800 bar", "not like m"),
        ("depth", "deep", "not a number"),
        ("depth", "nan m", "not a number"),
        ("depth", "1e999 m", "must be from"),
        ("depth", "9 m**9**9**9", "unknown"),
        ("porosity", "21", "from 0.01 to 0.45"),
        ("permeability", "1,500 mD", "two ways"),
        ("pressure", "190 barg", "unknown"),
        ("rate", "1500 Mt/yr", "to 50 Mt/yr"),
        ("rate", "1000000 tons/yr", "unknown"),
        ("rate", "1 Mt", "not like Mt/yr"),
    ],
)
def test_a_doubtful_value_is_refused(name, text, cause):
    with pytest.raises(InputError, match=f"{name} is .*{cause}"):
        MEASURES[name].read(text, name)


def test_a_deviation_of_temperature_has_no_offset():
    assert MEASURES["temperature"].difference("9 °F", "std") == pytest.approx(5)
