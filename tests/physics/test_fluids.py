import numpy as np
import pytest
from CoolProp.CoolProp import PropsSI
from scipy.integrate import cumulative_trapezoid

from raygcs.physics.fluids import co2_density, co2_molality, fluids_at


def test_thin_co2_is_an_ideal_gas():
    ideal = 0.1e5 * 0.04401 / (8.314462 * 373.15)
    assert co2_density(np.array(0.1), 100) == pytest.approx(ideal, rel=1e-3)


@pytest.mark.parametrize("temperature", [40, 70, 100])  # hotter, the CO2 is too wet for this law
def test_solubility_rises_with_pressure_as_thermodynamics_requires(temperature):
    """Krichevsky–Kasarnovsky: d ln m = (V_gas − V_dissolved) dP / RT, from densities alone."""
    fluids = fluids_at(np.linspace(200, 400, 41), temperature)
    volume_gap = 0.04401 * (1 / fluids.co2_density - fluids.dissolved_volume)
    exponent = cumulative_trapezoid(volume_gap, fluids.pressure * 1e5) / 8.314462
    expected = np.exp(exponent / (temperature + 273.15))
    np.testing.assert_allclose(fluids.solubility[1:] / fluids.solubility[0], expected, rtol=0.05)


def test_solubility_at_one_bar_follows_henrys_constant():
    henry, vapour = 0.034, 0.0317  # mol/(kg·bar) and bar, at 25 °C
    assert co2_molality(np.array(1.0), 25) == pytest.approx(henry * (1 - vapour), rel=0.04)


@pytest.mark.parametrize("salinity", [0.05, 0.12, 0.2])
def test_brine_follows_an_independent_fit_of_measurements(salinity):
    brine, peer = fluids_at(np.array([5.0]), 35, salinity), f"INCOMP::MNA[{salinity}]"
    density, viscosity = (PropsSI(name, "P", 5e5, "T", 308.15, peer) for name in "DV")
    assert brine.water_density == pytest.approx(density, rel=0.003)
    assert brine.water_viscosity == pytest.approx(1e3 * viscosity, rel=0.04)


@pytest.mark.parametrize(("molality", "published"), [(1, 0.8405), (2, 0.6978), (4, 0.5028)])
def test_salt_lowers_solubility_as_in_duan_and_suns_tables(molality, published):
    salinity = 1 - 1 / (1 + 0.05844 * molality)
    assert co2_molality(np.array(100.0), 60, salinity) == pytest.approx(published, rel=0.02)
