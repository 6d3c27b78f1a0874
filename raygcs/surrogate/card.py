"""surrogate.json: all that a surrogate is, but for its weights."""

from typing import Any, Literal

from raygcs.records import StoredRecord
from raygcs.schema.grid import Grid
from raygcs.surrogate.config import SurrogateConfig
from raygcs.surrogate.scalers import Scaler


class Card(StoredRecord):
    format: Literal["raygcs-surrogate"] = "raygcs-surrogate"
    version: int = 1
    config: SurrogateConfig
    grid: Grid
    scalers: dict[str, Scaler]
    training: dict[str, Any]  # the other settings that it was trained with
    data_fingerprint: str
    validation_fingerprint: str
    scores: dict[str, dict[str, float]] = {}  # noqa: RUF012 (by split)
