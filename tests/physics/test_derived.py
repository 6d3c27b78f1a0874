from dataclasses import replace

import numpy as np
import pytest
from CoolProp.CoolProp import PropsSI

import raygcs
from raygcs.physics.inventory import trap_shares

ONE_LAYER = {"layers": 1, "entry_pressure": 0}


def filled(case, saturation, buildup=0):
    shape = (len(case.grid.time), *case.grid.shape)
    fields = {"saturation": saturation, "pressure_buildup": buildup}
    return {name: np.broadcast_to(values, shape) for name, values in fields.items()}


def test_plume_extent_is_the_farthest_corner_from_the_nearest_well(plain_layers):
    case = plain_layers((2, 10, 10), well_x=0.25, well_y=0.25)  # in cell 2, 2 of 500 m
    saturation = np.zeros((18, 2, 10, 10))
    saturation[1:, 1, 2, 2], saturation[2:, 0, 5, 6], saturation[3:, 0, 9, 9] = 0.5, 0.011, 0.009
    extent = raygcs.derive(case, {"saturation": saturation}).plume_extent
    np.testing.assert_allclose(extent[:4], [0, np.hypot(250, 250), *[np.hypot(1750, 2250)] * 2])

    second = np.array(case["perforation"])
    second[1, 5, 7] = True
    both = replace(case, values={**case.values, "perforation": second})
    assert raygcs.derive(both, {"saturation": saturation}).plume_extent[2] == np.hypot(750, 250)


def test_a_section_is_a_plane_and_a_vertical_average_is_by_pore_volume(plain_layers):
    case = plain_layers((5, 4, 6), well_y=0.6, aquifer_porosity=0.3, aquitard_porosity=0.05)
    field = np.random.default_rng(0).random((18, 5, 4, 6))
    found = raygcs.derive(case, {"saturation": field})
    assert found.saturation_section.dims == ("time", "z", "x")
    assert found.saturation_vertical_average.dims == ("time", "y", "x")
    np.testing.assert_array_equal(found.saturation_section, field[:, :, 2])
    average = np.average(field, axis=1, weights=[0.3, 0.05, 0.3, 0.05, 0.3])
    np.testing.assert_allclose(found.saturation_vertical_average, average, rtol=1e-6)


def test_an_anticline_traps_down_to_its_spill_point_and_a_slope_traps_nothing(plain_layers):
    # The top is −20 m · sin(2πx / 10 km): one arch that spills at both ends.
    fold = {"fold_amplitude": -20, "fold_wavelength": 10_000, "well_y": 0.5}
    case = plain_layers((10, 200), **ONE_LAYER | fold)
    closure = (trap_shares(case) * case.grid.volumes).sum()
    assert closure == pytest.approx(20 * 2 / np.pi * 5000 * 5000, rel=0.02)
    assert not trap_shares(plain_layers((10, 20), dip_x=2, **ONE_LAYER)).any()
    against_a_fault = plain_layers((10, 20), dip_x=2, open_west=0, **ONE_LAYER)
    assert trap_shares(against_a_fault)[0, :-2].all()


@pytest.mark.parametrize(("entry_pressure", "holds"), [(5, True), (0, False)])
def test_an_aquitard_seals_a_trap_by_its_entry_pressure(plain_layers, entry_pressure, holds):
    case = plain_layers(
        (10, 20), fold_amplitude=-10, fold_wavelength=10_000, entry_pressure=entry_pressure
    )
    assert (trap_shares(case)[8, 10] > 0.5) == holds


def test_mass_is_pores_times_density_and_is_split_by_lands_rule(plain_layers):
    state = {"temperature": 60, "initial_pressure": 200, "salinity": 0, "thickness": 1}
    case = plain_layers((1, 4), swi=0.2, sgr=0.25, aquifer_porosity=0.2, **ONE_LAYER | state)
    history = np.r_[0.8, 0.4, [0.1] * 16][:, None, None]
    found = raygcs.derive(case, filled(case, history, buildup=20))
    whole = 5000**2 * 0.2 * PropsSI("D", "P", 220e5, "T", 333.15, "CO2") / 1e9
    np.testing.assert_allclose(found.residual_mass[:3] / whole, [0.25, 0.25, 0.1], rtol=0.002)
    np.testing.assert_allclose(found.mobile_mass[:3] / whole, [0.55, 0.15, 0], rtol=0.002)

    half_full = raygcs.derive(case, filled(case, 0.4, buildup=20))
    land = 0.4 / (1 + (1 / 0.25 - 1 / 0.8) * 0.4)
    assert half_full.residual_mass[0] / whole == pytest.approx(land, rel=0.002)
    assert "dissolved_mass" not in found and not found.structural_mass.any()

    no_curves = replace(case, values={k: v for k, v in case.values.items() if k != "swi"})
    unsplit = raygcs.derive(no_curves, filled(case, history, buildup=20))
    assert "residual_mass" not in unsplit
    np.testing.assert_allclose(unsplit.gaseous_co2, found.mobile_mass + found.residual_mass)


def test_predicted_fields_go_through_the_same_code(trained, small):
    case = small[0]
    predicted = trained.predict(case)
    as_stored = {name: predicted[name].fillna(0).values for name in predicted}
    inputs = {name: values for name, values in case.values.items() if name != "dissolved"}
    found = raygcs.derive(case, predicted)
    assert found.identical(raygcs.derive(replace(case, values=inputs | as_stored)))
    assert np.isfinite(found.mobile_mass).all() and found.plume_extent.units == "m"
