"""Statistics of samples."""

MAX_SAMPLES = 1_000_000
