import numpy as np
import pytest

from raygcs.schema.grid import Grid
from raygcs.site.outcomes import Measurer, Meter, stacked
from raygcs.site.probes import Probe, Probes
from raygcs.site.realisations import Ensemble, Reservoirs
from raygcs.site.risks import loads_of
from raygcs.site.site_file import read_site

EDGES = (np.linspace(0, 120, 5), *[np.linspace(0, 10_000, 21)] * 2)
BOX = Grid(geometry="box", edges=tuple(map(tuple, EDGES)), time=(100, 200), wells=2)


def read(reservoirs, probes=(), **fields):
    case, view = next(Ensemble.of(reservoirs, 1, 0).cases()), reservoirs.view
    meter = Meter(view, np.array(case.grid.time), probes and Probes(probes, reservoirs.site, view))
    times = len(case.grid.time)
    shaped = {
        name: values if np.ndim(values) == 1 else np.broadcast_to(values, (times, *case.grid.shape))
        for name, values in fields.items()
    }
    found = Measurer(case, meter).read(shaped)
    return found, {k: v[0] for k, v in loads_of(stacked([found]), reservoirs.site, view).items()}


def test_the_area_of_review_of_a_logarithmic_cone(reservoirs):
    own = reservoirs(radius="100 km", review_pressure="2 bar")
    for radius in (3000, 7000, 20_000):
        found, _ = read(own, pressure_buildup=2 + np.log(radius / own.grid.centres[1])[None])
        assert found["review_area"][0] == pytest.approx(np.pi * radius**2 / 1e6, rel=0.02)


def test_fracture_load_is_one_at_nine_tenths_of_the_fracture_pressure(reservoirs):
    own, times = reservoirs(fracture_gradient="0.16 bar/m"), np.ones(24)
    allowed = 0.9 * 0.16 * (1800 + 200 / 48)  # at the top cell's centre
    for pressure, passed in ((allowed - 0.1, False), (allowed + 0.1, True)):
        _, loads = read(own, well_pressure=pressure * times, achieved_rate=times)
        assert (loads["fracture"] > 1) == passed and loads["fracture"] == pytest.approx(1, abs=0.01)


def test_a_radial_plume_arrives_with_the_ring_that_holds_the_target(reservoirs):
    own = reservoirs()
    for risk, distance in (("legacy_well", np.hypot(2800, 1500)), ("boundary", 4000)):
        ring = own.grid.cell_at(1, distance)
        for last, arrived in ((ring - 1, False), (ring, True)):
            _, loads = read(own, saturation=0.3 * (np.arange(48) <= last)[None])
            assert (loads[risk] > 1) == arrived and "seal" not in loads


@pytest.mark.parametrize(
    ("cell", "passed"),
    [
        ((2, 9, 13), set()),
        ((1, 9, 13), {"seal"}),
        ((3, 9, 3), {"legacy_well"}),  # at x = −3.2 km and y = −0.5 km
        ((3, 3, 9), set()),
        ((3, 2, 9), {"boundary"}),  # which runs at y = −3.6 km
    ],
)
def test_one_cell_of_a_box_sets_off_its_own_risk(site_file, cell, passed):
    saturation = np.zeros(BOX.shape)
    saturation[cell] = 0.3
    _, loads = read(Reservoirs(read_site(site_file("site_3d.yaml")), BOX), saturation=saturation)
    assert {risk for risk, load in loads.items() if load > 1} == passed and len(loads) == 3


def test_probes_read_a_linear_field_exactly(reservoirs):
    own = reservoirs(salinity="0")
    well, days = own.site.observation_wells[1], np.array(own.grid.time)
    buildup = days[:, None, None] / 1000 * (5 - own.grid.centres[1] / 1000)
    probes = [Probe(well, "buildup", 700, 1830), Probe(well, "buildup", 1, 1830)]
    probes += [Probe(well, "pressure", 700, 1830), Probe(own.site.wells[0], "buildup", 700, 1801)]
    found, _ = read(
        own,
        probes,
        pressure_buildup=buildup,
        well_pressure=200 + 0 * days,
        achieved_rate=1 + 0 * days,
    )
    water = 0.0969  # bar/m at 65 °C and 190 bar
    expected = [0.7 * 3.8, 0.001 * 3.8, 190 + 30 * water + 0.7 * 3.8, 10 - 200 / 48 * water]
    assert found["readings"] == pytest.approx(expected, abs=0.005)
