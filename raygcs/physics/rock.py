"""A case's rock curves, as functions of its CO2 saturation.

With `vg_lambda` they are the radial study's. With `pore_index` they are Brooks and Corey's.
"""

from typing import Any

import numpy as np

from raygcs.schema.case import Case

ROCK_COMPRESSIBILITY = 4.5e-5  # 1/bar
CO2_END_POINT = 0.95  # relative permeability at irreducible water
VAN_GENUCHTEN_SCALE = 0.075  # bar
MAX_CAPILLARY_RISE = 5.0  # bar above entry; both curves are unbounded at irreducible water
CURVE_POINTS = 21  # in a table of a curve

Values = np.ndarray | float


def relative_permeabilities(
    case: Case, saturation: np.ndarray, immobile: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """CO2's and the brine's. CO2 flows above the saturation `immobile`."""
    co2, brine = 1 - _brine_share(case, saturation, immobile), _brine_share(case, saturation)
    if "vg_lambda" in case:
        return CO2_END_POINT * co2**2 * (1 - (1 - co2) ** 5), brine**6
    return CO2_END_POINT * co2 ** case["co2_exponent"], brine ** case["brine_exponent"]


def capillary_pressure(case: Case, saturation: np.ndarray, entry: Values) -> np.ndarray:
    """In bar; zero if the case does not say. With S the effective brine saturation, it is
    Pe (S^(−1/λ) − 1)^(1 − λ) by van Genuchten, and Pe S^(−1/λ) by Brooks and Corey."""
    if "swi" not in case:
        return np.zeros_like(saturation)
    brine = _brine_share(case, saturation).clip(min=1e-9)
    if "vg_lambda" in case:
        shape = float(case["vg_lambda"])
        curve = entry + VAN_GENUCHTEN_SCALE * (brine ** (-1 / shape) - 1) ** (1 - shape)
    else:
        curve = entry * brine ** (-1 / float(case.get("pore_index", np.inf)))
    return np.asarray(np.minimum(curve, entry + MAX_CAPILLARY_RISE))


def residual_saturation(case: Case, highest: Values, initial: Values) -> np.ndarray:
    """What stays behind when brine returns to rock that has held `highest` (Land 1968)."""
    room, residual = 1 - float(case["swi"]), float(case.get("sgr", 0))
    gained = np.maximum(highest - initial, 0)
    lost = (room - residual) * gained / np.maximum(room - initial, 1e-9)
    return np.asarray(initial + residual * gained / np.maximum(residual + lost, 1e-9))


def pore_volumes_at(case: Case, pressure: np.ndarray) -> np.ndarray:
    return np.asarray(case.pore_volumes * swelling(pressure - float(case["initial_pressure"])))


def swelling(rise: Any) -> Any:
    """Of the pores, for an array or tensor of bar above `initial_pressure`."""
    strain = ROCK_COMPRESSIBILITY * rise
    return 1 + strain + strain**2 / 2


def porosity_from_permeability(permeability: np.ndarray) -> np.ndarray:
    """A sandstone trend, for permeability in mD."""
    return 0.08 + 0.05 * np.log10(permeability)


def _brine_share(case: Case, saturation: np.ndarray, immobile: float = 0) -> np.ndarray:
    """Of the pore space in which both phases can move."""
    room = 1 - float(case["swi"])
    return ((room - saturation.astype(float)) / (room - immobile)).clip(0, 1)
