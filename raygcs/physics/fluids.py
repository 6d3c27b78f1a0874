"""CO2 and fresh water at reservoir conditions. Pressures in bar, temperatures in °C."""

from dataclasses import dataclass

import numpy as np
from CoolProp.CoolProp import PropsSI

GRAVITY = 9.80665  # m/s²
PASCALS_PER_BAR = 1e5
KELVIN_AT_ZERO = 273.15
CO2_MOLAR_MASS = 0.04401  # kg/mol


@dataclass(frozen=True)
class Fluids:
    """Isothermal tables over `pressure`."""

    pressure: np.ndarray  # bar
    co2_density: np.ndarray  # kg/m³
    co2_viscosity: np.ndarray  # cP
    water_density: np.ndarray  # kg/m³, free of CO2
    water_viscosity: np.ndarray  # cP
    solubility: np.ndarray  # kg of CO2 per kg of water
    dissolved_volume: float  # m³ that one dissolved kg of CO2 adds to the water


def fluids_at(pressure: np.ndarray, temperature: float) -> Fluids:
    return Fluids(
        pressure=pressure,
        co2_density=co2_density(pressure, temperature),
        co2_viscosity=1e3 * _property("V", "CO2", pressure, temperature),
        water_density=water_density(pressure, temperature),
        water_viscosity=1e3 * _property("V", "Water", pressure, temperature),
        solubility=co2_molality(pressure, temperature) * CO2_MOLAR_MASS,
        dissolved_volume=_apparent_molar_volume(temperature) / CO2_MOLAR_MASS,
    )


def co2_density(pressure: np.ndarray, temperature: float) -> np.ndarray:
    return _property("D", "CO2", pressure, temperature)


def water_density(pressure: np.ndarray, temperature: float) -> np.ndarray:
    return _property("D", "Water", pressure, temperature)


def co2_molality(pressure: np.ndarray, temperature: float) -> np.ndarray:
    """Moles of CO2 that saturate 1 kg of fresh water (Duan and Sun 2003).

    m = φ (P − P_vapour) exp(−μ/RT), with their fit of the chemical potential μ and the
    fugacity coefficient φ of pure CO2.
    """
    p, t = pressure, temperature + KELVIN_AT_ZERO
    potential = (
        28.9447706
        - 0.0354581768 * t
        - 4770.67077 / t
        + 1.02782768e-5 * t**2
        + 33.8126098 / (630 - t)
        + 9.04037140e-3 * p
        - 1.14934031e-3 * p * np.log(t)
        - 0.307405726 * p / t
        - 0.0907301486 * p / (630 - t)
        + 9.32713393e-4 * p**2 / (630 - t) ** 2
    )
    compressibility = _property("Z", "CO2", p, temperature)
    residual_helmholtz = _property("alphar", "CO2", p, temperature)
    fugacity_coefficient = np.exp(residual_helmholtz + compressibility - 1) / compressibility
    vapour = PropsSI("P", "T", t, "Q", 0, "Water") / PASCALS_PER_BAR
    return np.asarray(fugacity_coefficient * (p - vapour) * np.exp(-potential))


def _apparent_molar_volume(temperature: float) -> float:
    """Of CO2 in water, m³/mol (García 2001)."""
    return 1e-6 * float(np.polyval([-5.044e-7, 8.740e-4, -9.585e-2, 37.51], temperature))


def _property(name: str, fluid: str, pressure: np.ndarray, temperature: float) -> np.ndarray:
    pascals = np.ravel(pressure).astype(float) * PASCALS_PER_BAR
    values = PropsSI(name, "P", pascals, "T", temperature + KELVIN_AT_ZERO, fluid)
    return np.reshape(values, np.shape(pressure))
