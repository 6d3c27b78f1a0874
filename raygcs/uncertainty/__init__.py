"""Statistics of samples, and their calibration."""

from raygcs.errors import InputError, require_range

CALIBRATION_SAMPLES, MAX_SAMPLES = 16, 1_000_000
LEVEL, MAX_LEVEL = 0.95, 0.999  # by default; and what 1,000 calibration cases allow


def require_request(samples: int, level: float, seed: int) -> None:
    require_range("samples", samples, 2, MAX_SAMPLES)
    require_range("seed", seed, 0, 2**32)
    if not 0 < level <= MAX_LEVEL:
        raise InputError(
            f"level is {level}; give a fraction between 0 and {MAX_LEVEL}, such as {LEVEL}."
        )
