"""From a run's units to m, bar, °C and Mt."""

from dataclasses import dataclass

import numpy as np

from raygcs.errors import InputError
from raygcs.schema.variables import KG_PER_MT

CO2_STANDARD_DENSITY = 1.868  # kg/sm³, at 1 atm and 15.56 °C
FOOT, PSI, BARREL = 0.3048, 0.0689475729, 0.158987294928
MT_PER_SM3 = CO2_STANDARD_DENSITY / KG_PER_MT


@dataclass(frozen=True)
class Units:
    length: float
    pressure: float
    liquid: float  # pore volumes too
    gas: float
    degree: float
    freezing: float

    def celsius(self, temperature: np.ndarray) -> np.ndarray:
        return (temperature - self.freezing) * self.degree


METRIC = Units(1, 1, 1, MT_PER_SM3, 1, 0)
FIELD = Units(FOOT, PSI, BARREL, 1000 * FOOT**3 * MT_PER_SM3, 5 / 9, 32)


def units_of(header: np.ndarray, place: object) -> Units:
    """`header` is INTEHEAD."""
    if header[2] not in (1, 2):
        raise InputError(f"{place} is in LAB or PVT-M units. Rerun it with METRIC or FIELD.")
    return METRIC if header[2] == 1 else FIELD
