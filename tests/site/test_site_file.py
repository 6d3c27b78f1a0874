import numpy as np
import pytest
from scipy import stats

from raygcs.errors import InputError
from raygcs.site.site_file import read_site

SHARES = np.array([0.1, 0.5, 0.9])
CROSSED = "[{x: -1 km, y: -1 km}, {x: 1 km, y: 1 km}, {x: 1 km, y: -1 km}, {x: -1 km, y: 2 km}]"


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        ("{low: 10 mD, high: 1 D}", stats.loguniform(10, 1000)),
        ("{low: 10 mD, high: 1 D, log: no}", stats.uniform(10, 990)),
        ("{low: 10 mD, mode: 30 mD, high: 110 mD, log: false}", stats.triang(0.2, 10, 100)),
        ("{P10: 50 mD, P90: 200 mD}", stats.lognorm(np.log(2) / stats.norm.ppf(0.9), scale=100)),
        ("{mean: 100 mD, std: 20 mD}", stats.norm(100, 20)),
        ("{mean: 113.315 mD, std: 60.39 mD, log: true}", stats.lognorm(0.5, scale=100)),
    ],
)
def test_distributions_agree_with_scipy(site_file, text, exact):
    found = read_site(site_file(permeability=text)).stated["permeability"]
    assert found.at(SHARES) == pytest.approx(exact.ppf(SHARES), rel=5e-3)


def test_a_normal_stays_within_what_is_physical(site_file):
    found = read_site(site_file(porosity="{mean: 0.05, std: 0.1}")).stated["porosity"]
    assert found.at([0, 1]) == pytest.approx([0.01, 0.35])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: (
            "---\n" + text.replace("depth:", "Depth:").replace("1800 m", '"1,800m"')
        ).encode(),
    ],
)
def test_a_file_as_editors_save_it_is_the_same_site(site_file, saved):
    clean = read_site(path := site_file())
    path.write_bytes(saved(path.read_text(encoding="utf-8")))
    assert read_site(path).stated == clean.stated


@pytest.mark.parametrize("name", ["No", "007", "1e3", "2027-01-01"])
def test_a_name_stays_as_typed(site_file, name):
    assert read_site(site_file(name=name)).name == name


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"permeabilty": "1 mD"}, "Did you mean 'permeability'"),
        ({"depth": "{low: 1,500 m, high: 2 km}"}, "comma in a number"),
        ({"permeability": "{p10: 300 mD, p90: 60 mD}"}, "p10, the low value"),
        ({"permeability": "{low: 60 mD}"}, "must have one of"),
        ({"wells": "[{rate: 1500 Mt/yr}]"}, r"wells\[0\].rate is 1500 Mt/yr"),
        ({"wells": "[]"}, "must list an injector"),
        ({"legacy_wells": "[{name: inj-1, x: 1 km, y: 0 m}]"}, "a second well named"),
        ({"boundary": CROSSED}, "in order around it"),
        ({"fracture_gradient": "0.11 bar/m"}, "before injection"),
        ({"tolerance": "5"}, "must be from 0.001 to 0.5"),
        ({"logs": "[{well: INJ-1, file: lost.las}]"}, "no such file"),
        ({"name": '"\\e[31m"'}, "printable"),
        ({"start": "01/02/2030"}, "write a date as"),
        ({"swi": "0.2\nswi: 0.3"}, "swi twice"),
        ({"swi": "0.2\n\tsgr: 0.3"}, ""),
    ],
)
def test_a_fault_is_named_with_its_line(site_file, changes, cause):
    path = site_file(**changes)
    last = len(path.read_text(encoding="utf-8").splitlines())
    with pytest.raises(InputError, match=rf"site.yaml.* line {last}\b.*{cause}"):
        read_site(path)


def test_another_encoding_is_named_with_its_line(site_file):
    path = site_file()
    path.write_bytes(path.read_text(encoding="utf-8").encode("cp1252"))
    with pytest.raises(InputError, match="line 11: it is not UTF-8"):
        read_site(path)
