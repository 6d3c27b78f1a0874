"""Cases in, physical units out, by a network."""

from pathlib import Path

CARD = "surrogate.json"
WEIGHTS = "weights.safetensors"
CALIBRATION = "calibration.safetensors"
BUNDLED = Path(__file__).with_name("radial")
