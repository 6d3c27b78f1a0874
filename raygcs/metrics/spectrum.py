"""How a field's variance is spread over spatial frequencies."""

import numpy as np


def power_spectrum(field: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies above zero, and the one-sided density there, averaged over the other axes.

    Frequencies are in cycles per cell, since the radial cells are not evenly spaced.
    """
    lines = np.moveaxis(field, axis, -1).reshape(-1, field.shape[axis]).astype(float)
    frequencies = np.fft.rfftfreq(field.shape[axis])
    density = np.square(np.abs(np.fft.rfft(lines))).mean(axis=0) / field.shape[axis]
    return frequencies[1:], np.where(frequencies < 0.5, 2 * density, density)[1:]
