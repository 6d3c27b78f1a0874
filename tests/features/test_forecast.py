from dataclasses import replace

import numpy as np
import pytest

from raygcs.features.case_features import case_features
from raygcs.features.channels import channel_counts
from raygcs.features.outlook import Outlook
from raygcs.physics.inventory import Inventory
from raygcs.schema import wells
from raygcs.schema.case import make_case
from raygcs.schema.variables import inputs_among
from raygcs.simulation.flow import run_flow
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior


def changed(case, **changes):
    inputs = {name: case[name] for name in inputs_among(case.values)}
    return make_case(case.grid, inputs | changes)


def forecast(case):
    """Its outlook, and its saturation and build-up as (time, *space)."""
    outlook = Outlook(case, np.array(case.grid.time))
    features = case_features(case, outlook.days)
    assert (features.static.shape[-1], features.timed.shape[-1]) == channel_counts(
        len(case.grid.axes)
    )
    parts = [features.static, features.timed, *features.by_cell.values()]
    assert all(np.isfinite(part).all() for part in [*parts, *features.by_case.values()])
    assert np.abs(features.timed).max() < 35
    return outlook, *(outlook.medium.on_grid(outlook.listed[k]) for k in ("saturation", "buildup"))


def relative(ours, true):
    return np.linalg.norm(ours - true) / np.linalg.norm(true)


def test_the_forecast_is_near_flow_on_radial_cases(small):
    errors = [
        [relative(saturation, case["saturation"]), relative(buildup, case["pressure_buildup"])]
        for case in small
        for _, saturation, buildup in [forecast(case)]
    ]
    assert np.mean(errors, axis=0).max() < 0.06 and np.max(errors) < 0.15


@pytest.mark.parametrize(
    "shape, changes",
    [
        ((5, 8, 8), {"wells": 3, "dip_x": 2, "regional_gradient": 1}),
        ((10, 20), {"open_west": 0, "open_east": 0, "rate": 2}),
        ((10, 20), {"initial_saturation": 0.2, "injection_time": 12}),
    ],
)
def test_it_is_near_flow_with_several_wells_a_limit_or_gas_in_place(plain_layers, shape, changes):
    pytest.importorskip("opm")
    case = run_flow(plain_layers(shape, **changes))
    outlook, saturation, buildup = forecast(case)
    assert relative(saturation, case["saturation"]) < 0.15
    assert relative(buildup, case["pressure_buildup"]) < 0.15
    years = np.diff(case.grid.time, prepend=0) / 365.25
    injected = outlook.series["injected"][-1] / 1e9
    np.testing.assert_allclose(injected, years @ case["achieved_rate"], rtol=0.2)


def test_it_holds_what_was_injected(small):
    outlook, saturation, buildup = forecast(case := small[1])
    content = outlook.medium.on_grid(outlook.listed["content"])
    held = (Inventory(case).pore_volumes(buildup) * content).sum(axis=(1, 2)) / 1e9
    np.testing.assert_allclose(held, np.cumsum(wells.requested_mass(case)), rtol=0.01)
    assert 0 <= saturation.min() < 0.3 < saturation.max() <= 1 - case["swi"] + 1e-6


def test_with_no_rate_nothing_happens(small, plain_layers):
    for case in (small[0], plain_layers((5, 4, 6), regional_gradient=3, dip_x=2)):
        outlook, saturation, buildup = forecast(changed(case, rate=0))
        assert not saturation.any() and not outlook.reach.any()
        assert np.abs(buildup).max() <= 1e-3 + 0.015 * case.get("regional_gradient", 0)


def test_in_one_row_the_plume_spreads_outwards(small):
    top = np.arange(16)[:, None] + np.zeros(32) == 0
    case = changed(small[0], active=top, perforation=top & (np.arange(32) == 0), rate=0.1)
    _, saturation, buildup = forecast(case)
    assert (np.diff((saturation > 0).sum(axis=(1, 2))) >= 0).all() and saturation[-1, 0, 5] > 0.2
    assert (np.diff(buildup[-1, 0, :10]) < 0).all()


def test_neither_gas_nor_pressure_crosses_a_seal(plain_layers):
    case = plain_layers((5, 12), layers=1)
    sealed = case["perm_v"] * (np.arange(5) != 2)[:, None]
    below = {
        name: case[name] * (np.arange(5) > 2)[:, None] for name in ("perforation", "well_number")
    }
    _, saturation, buildup = forecast(changed(case, perm_v=sealed, **below))
    assert not saturation[:, :3].any() and np.abs(buildup[:, :3]).max() < 1e-3
    assert saturation[-1, 3].sum() > saturation[-1, 4].sum() > 0


def test_cells_cut_off_from_the_well_stay_as_they_were(small):
    case = max(small, key=lambda case: case.rows)
    active = case["active"] & (np.arange(32) != 25)
    active[:, 27:30] = False
    active[1, 28] = True
    _, saturation, buildup = forecast(changed(case, active=active))
    assert not saturation[..., 25:].any() and np.abs(buildup[..., 25:]).max() < 1e-3
    assert buildup[-1, 0, 24] > case["pressure_buildup"][-1, 0, 24]


def test_a_well_in_a_sealed_cell_stops_at_its_limit(plain_layers):
    case = plain_layers((5, 6))
    outlook, _, buildup = forecast(changed(case, active=case["perforation"]))
    bottom_hole = outlook.medium.initial_pressure[outlook.medium.tops] + buildup.max()
    assert bottom_hole == pytest.approx(case["pressure_limit"], rel=0.02)
    assert outlook.series["injected"][-1] / 1e9 < 0.1 * wells.requested_mass(case).sum()


def test_a_case_without_rock_curves_or_temperature_gets_typical_ones(plain_layers):
    case = plain_layers((5, 12))
    unknown = ("swi", "sgr", "co2_exponent", "brine_exponent", "pore_index", "temperature")
    bare = replace(case, values={k: v for k, v in case.values.items() if k not in unknown})
    assert relative(forecast(bare)[1], forecast(case)[1]) < 0.6


@pytest.mark.parametrize("prior", ["depleted_gas", "fractured_carbonate", "tilted"])
def test_it_is_stable_and_keeps_its_co2_in_the_unfamiliar_priors(prior):
    plan = Plan(kind="section", cases=1, shape=(10, 50), seed=0, prior=read_prior("section", prior))
    for realisation in (7, 12, 24, 25):
        outlook, _, buildup = forecast(plan.draw(realisation)[0])
        medium, listed = outlook.medium, outlook.listed
        held = listed["content"][-1] @ medium.pores_at(
            medium.initial_pressure + listed["buildup"][-1]
        )
        gained = held - medium.initial_content @ medium.pores_at(medium.initial_pressure)
        assert gained == pytest.approx(outlook.series["injected"][-1].sum(), rel=0.1)
        assert buildup.min() > -10
