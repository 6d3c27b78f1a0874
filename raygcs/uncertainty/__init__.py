"""Statistics of samples, and their calibration."""

from raygcs.errors import InputError, require_range

MAX_SAMPLES = 1_000_000
LEVEL = 0.95  # by default


def require_request(samples: int, level: float, seed: int) -> None:
    require_range("samples", samples, 2, MAX_SAMPLES)
    require_range("seed", seed, 0, 2**32)
    if not 0 < level < 1:
        raise InputError(f"level is {level}; give a fraction between 0 and 1, such as 0.95.")
