"""CO2 and NaCl brine at reservoir conditions.

Pressures are in bar, temperatures in °C, and salinity is the salt's share of the brine's mass.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from CoolProp.CoolProp import PropsSI

GRAVITY = 9.80665  # m/s²
PASCALS_PER_BAR = 1e5
HEAD = GRAVITY / PASCALS_PER_BAR  # bar for each m of depth and kg/m³
KELVIN_AT_ZERO = 273.15
CO2_MOLAR_MASS, SALT_MOLAR_MASS = 0.04401, 0.05844  # kg/mol

# Dense where CO2's density turns sharply, near its critical point.
TABLE_PRESSURES = np.r_[20.0, 50, 75, 90:140:5, 140:200:10, 200:401:20, 450:801:50]
# The same nodes, and enough others for what a user's own runs may reach.
WIDE_PRESSURES = np.r_[1.0, 10, TABLE_PRESSURES, 1000:2001:250]


@dataclass(frozen=True)
class Fluids:
    """Isothermal tables over `pressure`."""

    pressure: np.ndarray  # bar
    co2_density: np.ndarray  # kg/m³
    co2_viscosity: np.ndarray  # cP
    water_density: np.ndarray  # kg/m³, free of CO2
    water_viscosity: np.ndarray  # cP
    solubility: np.ndarray  # kg of CO2 per kg of brine
    dissolved_volume: float  # m³ that one dissolved kg of CO2 adds to the water

    @property
    def soluble(self) -> np.ndarray:
        """kg of CO2 in 1 m³ of saturated brine."""
        added = self.solubility.clip(min=0) * self.water_density
        return np.asarray(added / (1 + added * self.dissolved_volume))


def fluids_at(pressure: np.ndarray, temperature: float, salinity: float = 0) -> Fluids:
    viscosity = 1e3 * _property("V", "Water", pressure, temperature)
    return Fluids(
        pressure=pressure,
        co2_density=co2_density(pressure, temperature),
        co2_viscosity=1e3 * _property("V", "CO2", pressure, temperature),
        water_density=water_density(pressure, temperature, salinity),
        water_viscosity=viscosity * _viscosity_ratio(temperature, salinity),
        solubility=co2_molality(pressure, temperature, salinity) * CO2_MOLAR_MASS * (1 - salinity),
        dissolved_volume=_apparent_molar_volume(temperature) / CO2_MOLAR_MASS,
    )


def co2_density(pressure: np.ndarray, temperature: float) -> np.ndarray:
    return _property("D", "CO2", pressure, temperature)


def water_density(pressure: np.ndarray, temperature: float, salinity: float = 0) -> np.ndarray:
    """Pure water's, and what the salt adds by Batzle and Wang (1992)."""
    p, t, s = pressure / 10, temperature, salinity
    cross = 300 * p - 2400 * p * s + t * (80 + 3 * t - 3300 * s - 13 * p + 47 * p * s)
    return _property("D", "Water", pressure, t) + 1e3 * s * (0.668 + 0.44 * s + 1e-6 * cross)


def co2_molality(pressure: np.ndarray, temperature: float, salinity: float = 0) -> np.ndarray:
    """Moles of CO2 that saturate the brine of 1 kg of water (Duan and Sun 2003).

    m = φ (P − P_vapour) exp(−μ/RT − 2λ m_salt − ζ m_salt²), with their fits of the chemical
    potential μ and the interactions λ and ζ, and the fugacity coefficient φ of pure CO2.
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
    pair = (
        -0.411370585
        + 6.07632013e-4 * t
        + (97.5347708 - 0.0237622469 * p) / t
        + 0.0170656236 * p / (630 - t)
        + 1.41335834e-5 * t * np.log(p)
    )
    triple = 3.36389723e-4 - 1.9829898e-5 * t + p * (2.1222083e-3 / t - 5.24873303e-3 / (630 - t))
    salt = _salt_molality(salinity)
    potential = potential + 2 * pair * salt + triple * salt**2
    compressibility = _property("Z", "CO2", p, temperature)
    residual_helmholtz = _property("alphar", "CO2", p, temperature)
    fugacity_coefficient = np.exp(residual_helmholtz + compressibility - 1) / compressibility
    vapour = PropsSI("P", "T", t, "Q", 0, "Water") / PASCALS_PER_BAR
    return np.asarray(fugacity_coefficient * (p - vapour) * np.exp(-potential))


def _salt_molality(salinity: float) -> float:
    return salinity / (1 - salinity) / SALT_MOLAR_MASS


def _viscosity_ratio(temperature: float, salinity: float) -> float:
    """Brine's to pure water's (Phillips et al. 1981)."""
    salt = _salt_molality(salinity)
    warm = 6.29e-4 * temperature * (1 - np.exp(-0.7 * salt))
    return float(np.polyval([1.28e-4, 0.0122, 0.0816, 1], salt) + warm)


def _apparent_molar_volume(temperature: float) -> float:
    """Of CO2 in water, m³/mol (García 2001)."""
    return 1e-6 * float(np.polyval([-5.044e-7, 8.740e-4, -9.585e-2, 37.51], temperature))


def _property(name: str, fluid: str, pressure: np.ndarray, temperature: float) -> np.ndarray:
    bars = np.ravel(pressure).astype(float).tobytes()
    return np.reshape(_looked_up(name, fluid, bars, float(temperature)), np.shape(pressure)).copy()


@lru_cache(maxsize=16)  # a case asks for each table several times, and a site's cases share them
def _looked_up(name: str, fluid: str, bars: bytes, temperature: float) -> np.ndarray:
    pascals = np.frombuffer(bars) * PASCALS_PER_BAR
    return np.asarray(PropsSI(name, "P", pascals, "T", temperature + KELVIN_AT_ZERO, fluid))
