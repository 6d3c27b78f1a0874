import numpy as np
import pytest

from raygcs.errors import InputError
from raygcs.simulation.plan import Plan
from raygcs.site.fitting import count_outside
from raygcs.site.realisations import Ensemble, Reservoirs
from raygcs.site.site_file import read_site
from raygcs.site.training_prior import training_prior
from raygcs.surrogate.ranges import beyond, ranges_of


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"temperature": "170 °C"}, "temperature is 170, and training saw 32 to 150 °C"),
        ({"wells": "[{rate: 5 Mt/yr}]"}, "rate is 5, and training saw 0.1 to 3 Mt/yr"),
        ({"injection_time": "40 yr"}, "injection_time is 40, and training saw 10 to 30 yr"),
        ({"permeability": "3 mD"}, "permeability is 3, and training saw 10.1 to 2,500 mD"),
        ({"pressure": "{low: 60 bar, high: 200 bar}"}, "pressure is .*, and training saw 85.2 to"),
        ({"radius": "1 km"}, "radius is .*, and training saw 3,.* m"),
        ({"thickness": "{low: 50 m, high: 250 m}"}, "thickness reaches 250 m, .* 0 to 200 m"),
        ({"dip_x": "1 °"}, "dip_x needs a box surrogate"),
        (
            {"wells": "[{rate: 1 Mt/yr}, {rate: 1 Mt/yr, x: 1 km}]"},
            "a second injector, needs a box",
        ),
    ],
)
def test_a_site_outside_training_is_refused_with_the_cure(reservoirs, bundled, changes, cause):
    with pytest.raises(InputError, match=f"{cause}(?s:.*)raygcs simulate .* --prior .*site.yaml"):
        own = reservoirs(**changes)
        count_outside(own.site, bundled, Ensemble.of(own, 32, 0).cases(), 32)


@pytest.mark.parametrize(
    ("example", "changes", "kind", "shape"),
    [
        ("site.yaml", {"temperature": "170 °C", "injection_time": "40 yr"}, "radial", (12, 24)),
        ("site_3d.yaml", {}, "box", (4, 8, 8)),
    ],
)
def test_the_cure_draws_cases_that_cover_the_site(site_file, example, changes, kind, shape):
    site = read_site(site_file(example, **changes))
    plan = Plan(kind=kind, cases=1, shape=shape, seed=0, prior=training_prior(site, kind))
    ranges = ranges_of(plan.draw(i)[0] for i in range(280))
    cases = list(Ensemble.of(Reservoirs(site, plan.grid(kind)), 64, 0).cases())
    assert cases[0].values.keys() == plan.draw(0)[0].values.keys()
    assert np.mean([bool(beyond(ranges, case)) for case in cases]) <= 0.02


def test_a_realisation_does_not_depend_on_how_many_there_are(reservoirs):
    few, many, other = (
        next(Ensemble.of(reservoirs(), count, seed).cases([5]))
        for count, seed in ((20, 0), (300, 0), (20, 1))
    )
    assert np.array_equal(few["perm_h"], many["perm_h"])
    assert not np.array_equal(few["perm_h"], other["perm_h"])
