"""Cases in, physical units out, by a network."""

CARD = "surrogate.json"
WEIGHTS = "weights.safetensors"
