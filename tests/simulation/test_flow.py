from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pytest
from scipy.special import exp1

import raygcs
from raygcs.physics.conductance import pressure_radii
from raygcs.physics.fluids import TABLE_PRESSURES, co2_density, fluids_at, water_density
from raygcs.schema.radial_grid import radial_grid
from raygcs.simulation.flow import run_flow
from raygcs.simulation.plan import Plan
from raygcs.simulation.rejection import judge

needs_flow = pytest.mark.skipif(not find_spec("opm"), reason="OPM Flow needs Linux on x86-64")


def uniform(grid, permeability, rate):
    everywhere, well = np.ones(grid.shape), np.zeros(grid.shape)
    well[:, 0] = 1
    rock = {"perm_h": permeability, "perm_v": permeability, "porosity": 0.2, "active": 1}
    scalars = {"rate": rate, "initial_pressure": 200, "temperature": 60}
    curves = {"swi": 0.2, "vg_lambda": 0.5, "perforation": well}
    return raygcs.make_case(grid, {k: v * everywhere for k, v in rock.items()} | scalars | curves)


def mass_error(case):
    """From the stored fields and CoolProp, without Flow's own accounts."""
    start, temperature = float(case["initial_pressure"]), float(case["temperature"])
    gradient = water_density(np.array(start), temperature) * 9.80665e-5
    pressure = start + gradient * case.grid.centres[0][:, None] + case["pressure_buildup"]
    nodes = np.linspace(pressure.min(), pressure.max(), 60)
    density = np.interp(pressure, nodes, co2_density(nodes, temperature))
    pores = case["porosity"] * case.grid.volumes * (1 + 4.5e-5 * (pressure - start))
    stored = (pores * (case["saturation"] * density + case["dissolved"])).sum(axis=(1, 2))
    return stored / (case["rate"] * 1e9 * np.array(case.grid.time) / 365.25) - 1


@needs_flow
def test_buildup_beyond_the_plume_follows_theis():
    case = uniform(radial_grid(1, 100), permeability=100, rate=0.05)
    fluids = fluids_at(TABLE_PRESSURES, 60)
    result = run_flow(case, replace(fluids, solubility=1e-6 * fluids.solubility))

    near = fluids_at(np.array([205.0, 210, 215]), 60)  # at mid-depth
    viscosity, permeability = near.water_viscosity[1] * 1e-3, 100 * 9.869233e-16
    compressibility = (np.log(near.water_density[2] / near.water_density[0]) / 10 + 4.5e-5) / 1e5
    flow = 0.05e9 / (365.25 * 86400) / near.co2_density[1]
    radius, seconds = pressure_radii(np.array(case.grid.edges[1])), np.array(case.grid.time) * 86400
    u = radius**2 * 0.2 * viscosity * compressibility / (4 * permeability * seconds[:, None])
    theis = flow * viscosity / (4 * np.pi * permeability * 200) * exp1(u) / 1e5

    compared = (result["saturation"][:, 0] == 0) & (u < 0.1) & (seconds[:, None] < 3e8)
    assert compared.sum() > 400
    error = np.abs(result["pressure_buildup"][:, 0] / theis.clip(1e-9) - 1)
    assert np.median(error[compared]) < 0.02
    assert error[compared].max() < 0.1  # backward Euler lags over the first, long steps


@needs_flow
def test_a_fresh_run_holds_the_co2_that_was_injected():
    result = run_flow(Plan.default("radial", (12, 24), 3).draw(0)[0])
    assert np.abs(mass_error(result)).max() < 0.005
    assert result["dissolved"].max() > 20
    assert (result["well_pressure"] > result["initial_pressure"]).all()


def test_every_case_of_the_sample_holds_the_co2_that_was_injected():
    errors = np.array([np.abs(mass_error(case)).max() for case in raygcs.open_dataset()])
    assert np.median(errors) < 0.002
    assert errors.max() < 0.02  # the stored pressure is the water's, up to 5 bar below the CO2's


@needs_flow
def test_the_sample_is_what_its_command_makes():
    sample = raygcs.open_dataset()
    assert sample.manifest.source["command"].endswith("--grid 16x32 --seed 0")
    assert sum(file.stat().st_size for file in sample.folder.iterdir()) <= 8_000_000
    stored = sample[-1]
    again = run_flow(Plan.default("radial", (16, 32), 0).draw(stored.realisation)[0])
    for name in stored.values:
        np.testing.assert_allclose(again[name], stored[name], rtol=0.01, atol=0.05, err_msg=name)


@needs_flow
def test_a_well_held_at_its_limit_is_rejected():
    assert (
        run_flow(uniform(radial_grid(2, 16), permeability=0.5, rate=2)).reason == "pressure_limit"
    )


@needs_flow
def test_a_crash_and_a_hang_are_recorded_as_failures():
    case, fluids = uniform(radial_grid(2, 16), 100, 1), fluids_at(TABLE_PRESSURES, 60)
    crashed = run_flow(case, replace(fluids, co2_density=fluids.co2_density * np.nan))
    assert crashed.reason == "failed"
    assert "did not finish" in run_flow(case, time_limit=0.01).detail


def test_a_run_that_loses_mass_is_rejected():
    case = uniform(radial_grid(2, 16), 100, 1)
    days = np.array(case.grid.time)
    injected = 1e9 / 1.868 * days / 365.25
    summary = {"TIME": days, "FGIT": injected, "FGIP": injected, "WBHP:W1": np.full(24, 250)}
    assert judge(case, summary) is None
    for in_place in (0.99 * injected, np.nan * injected):
        assert judge(case, summary | {"FGIP": in_place}).reason == "lost_mass"
