from dataclasses import replace

import numpy as np
import pytest

import raygcs
from raygcs.physics.fluids import TABLE_PRESSURES, co2_density, fluids_at
from raygcs.simulation.coarsen import coarsened
from raygcs.simulation.flow import run_flow
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import read_prior

pytest.importorskip("opm")

CLOSED = {f"open_{side}": 0 for side in ("west", "east", "south", "north")}
FRESH = {"temperature": 60, "salinity": 0, "initial_pressure": 200}


def insoluble():
    fluids = fluids_at(TABLE_PRESSURES, 60)
    return replace(fluids, solubility=1e-6 * fluids.solubility)


def injected(case):
    years = np.diff(case.grid.time, prepend=0) / 365.25
    return np.cumsum(case["achieved_rate"].sum(axis=1) * years)


def stored(case):
    found = raygcs.derive(case)
    return found["mobile_mass"].values + found["trapped_mass"].values


def test_a_flood_along_one_row_follows_buckley_leverett(plain_layers):
    rock = {"aquifer_perm": 1000, "aquifer_porosity": 0.2, "entry_pressure": 0, "sgr": 0}
    curves = {"swi": 0.2, "co2_exponent": 2, "brine_exponent": 2}
    flood = {"layers": 1, "open_west": 0, "well_x": 0, "rate": 1, "injection_time": 50}
    case = plain_layers((1, 400), **rock | curves | flood | FRESH)
    # Frequent reports keep the steps short; long ones smear the front.
    grid = case.grid.model_copy(update={"time": tuple(np.linspace(0, 50 * 365.25, 201)[1:])})
    inputs = {**case.values, "well_share": np.ones((200, 1))}
    result = run_flow(raygcs.make_case(grid, inputs), insoluble())

    at = fluids_at(np.array([206.0]), 60)  # at mid-depth
    saturation = np.linspace(0, 0.8, 4001)
    co2 = 0.95 * (saturation / 0.8) ** 2 / at.co2_viscosity
    share = co2 / (co2 + (1 - saturation / 0.8) ** 2 / at.water_viscosity)
    front = 1 + np.argmax(share[1:] / saturation[1:])  # Welge's tangent
    reach = 50e9 / at.co2_density / (5000 * 100 * 0.2) * np.gradient(share, saturation)[front:]
    x = case.grid.centres[1]
    exact = np.interp(x, reach[::-1], saturation[front:][::-1], right=0)

    ours = result["saturation"][-1, 0]
    assert 1500 < reach[0] < 4000
    assert np.abs(ours - exact).sum() / exact.sum() < 0.05
    assert x[ours > saturation[front] / 2].max() == pytest.approx(reach[0], rel=0.04)


@pytest.fixture(scope="module")
def dipping(plain_layers):
    """Deeper to the east, and shut in after 10 years."""
    changes = {"layers": 1, "thickness": 30, "dip_x": 3, "aquifer_perm": 200, "rate": 0.5}
    return run_flow(plain_layers((3, 25), injection_time=10, entry_pressure=0.1, **changes))


def test_a_plume_moves_up_dip(dipping):
    gas = (dipping["saturation"] * dipping.pore_volumes).sum(axis=1)
    middle = gas @ dipping.grid.centres[1] / gas.sum(axis=1)
    assert middle[0] == pytest.approx(2500, abs=30)
    assert (np.diff(middle[:8]) < 0).all() and middle[-1] < 2200


def test_trapped_mass_grows_after_shut_in(dipping):
    after = raygcs.derive(dipping).sel(time=slice(10 * 365.25, None))
    assert (np.diff(after.residual_mass + after.dissolved_mass) > 0).all()
    assert after.residual_mass[-1] > 1.1 * after.residual_mass[0]
    assert after.mobile_mass[-1] < 0.5 * after.mobile_mass[0]
    assert dipping["saturation"][-1, 0, 12] > 0.1  # left behind at the well, not drained up-dip


def test_a_well_at_its_limit_is_kept_with_the_rate_that_it_achieved(plain_layers):
    result = run_flow(plain_layers((5, 9), aquifer_perm=10, rate=2, injection_time=12))
    np.testing.assert_allclose(
        result["well_pressure"][:4, 0], result["pressure_limit"][0], rtol=1e-4
    )
    assert result["rate"] == 2 and 0 < result["achieved_rate"].max() < 0.5
    assert result["achieved_rate"][4, 0] > 0 and not result["achieved_rate"][5:].any()
    assert result["well_pressure"][-1, 0] == pytest.approx(result["initial_pressure"] + 9, abs=3)


def test_a_closed_box_stays_at_the_pressure_that_its_compressibility_gives(plain_layers):
    changes = {"layers": 1, "rate": 0.1, "injection_time": 10, "entry_pressure": 0}
    result = run_flow(plain_layers((1, 5, 5), **changes | CLOSED | FRESH), insoluble())
    buildup = result["pressure_buildup"][-1].mean()
    water = fluids_at(np.array([205, 205 + buildup]), 60).water_density
    room = result.pore_volumes.sum() * (np.log(water[1] / water[0]) + 4.5e-5 * buildup)
    assert room == pytest.approx(1e9 / co2_density(np.array(205 + buildup), 60), rel=0.01)
    assert not result["escaped"].any()


def test_with_next_to_no_injection_a_folded_box_with_regional_flow_stays_as_it_was(plain_layers):
    changes = {"log_perm_variance": 2, "regional_gradient": 5, "dip_y": 2, "fold_amplitude": 30}
    result = run_flow(plain_layers((5, 5, 6), rate=0.001, aquifer_perm=1000, well_x=0.4, **changes))
    assert np.abs(result["pressure_buildup"]).max() < 0.1  # against 25 bar from side to side
    dissolved = result["dissolved"][5].sum(axis=(0, 1))
    assert dissolved[3:].sum() > 10 * dissolved[:2].sum() + 0.1  # it drifts east


@pytest.mark.parametrize("prior", [None, "depleted_gas", "fractured_carbonate", "tilted"])
def test_the_stored_fields_hold_what_was_injected_and_did_not_leave(prior):
    plan = Plan(kind="paired", cases=1, shape=(5, 4, 5), seed=1, prior=read_prior("box", prior))
    for case in plan.run((0, None)):
        later = slice(2, None)  # than the first report, since a depleted field starts with gas
        gained = (stored(case) + case["escaped"])[later] - (stored(case) + case["escaped"])[0]
        np.testing.assert_allclose(gained, injected(case)[later] - injected(case)[0], rtol=0.005)


@pytest.mark.parametrize(
    ("kind", "fine", "coarse"),
    [("radial", (7, 16), (3, 6)), ("section", (10, 15), (4, 6)), ("box", (5, 5, 6), (2, 3, 3))],
)
def test_a_run_stored_on_a_coarser_grid_keeps_its_mass_and_its_wells(kind, fine, coarse):
    plan = Plan(kind=kind, cases=1, shape=coarse, fine_shape=fine, seed=3, prior=read_prior(kind))
    run = run_flow(plan.draw(0)[0])
    small = coarsened(run, plan.grid(kind))
    assert small["saturation"].shape[1:] == coarse
    assert small.pore_volumes.sum() == pytest.approx(run.pore_volumes.sum(), rel=1e-6)
    np.testing.assert_allclose(stored(small), stored(run), rtol=0.002)
    drawn_there = plan.model_copy(update={"fine_shape": None}).draw(0)[0]
    assert (small["perforation"].any(axis=0) == drawn_there["perforation"].any(axis=0)).all()
