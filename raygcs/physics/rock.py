"""Rock curves, as functions of the effective water saturation S = (Sw − Swi) / (1 − Swi)."""

import numpy as np

ROCK_COMPRESSIBILITY = 4.5e-5  # 1/bar
ENTRY_PRESSURE = 0.075  # bar
MAX_CAPILLARY_PRESSURE = 5.0  # bar; van Genuchten's curve is unbounded at S = 0


def water_relative_permeability(effective: np.ndarray) -> np.ndarray:
    return effective**6


def co2_relative_permeability(effective: np.ndarray) -> np.ndarray:
    return 0.95 * (1 - effective) ** 2 * (1 - effective**5)


def capillary_pressure(effective: np.ndarray, vg_lambda: float) -> np.ndarray:
    """van Genuchten: Pe (S^(−1/λ) − 1)^(1 − λ), in bar."""
    with np.errstate(divide="ignore"):
        curve = ENTRY_PRESSURE * (effective ** (-1 / vg_lambda) - 1) ** (1 - vg_lambda)
    return np.asarray(np.minimum(curve, MAX_CAPILLARY_PRESSURE))


def porosity_from_permeability(permeability: np.ndarray) -> np.ndarray:
    """A sandstone trend, for permeability in mD."""
    return 0.08 + 0.05 * np.log10(permeability)
