"""Which runs a study of transfer from sections to boxes makes, and the settings of each."""

from collections.abc import Mapping
from typing import Any, Literal

from raygcs.comparison.plan import Rate
from raygcs.nn.models import Model, network_class
from raygcs.records import Record, StoredRecord
from raygcs.training.config import NO_TRANSFER, WITH_SECTIONS, Config, layered

ALONE, SECTIONS_ALONE = "boxes alone", "sections alone"
JOINT = {"lambda_sections": 1.0}
LATENT = JOINT | {"lambda_contrastive": 0.5, "lambda_crossing": 0.5}
PROJECTION = JOINT | {"lambda_projection": 0.5}
FINE_TUNING = WITH_SECTIONS
CURRICULUM = {"curriculum": 20}
STRATEGIES: dict[str, Mapping[str, Any]] = {
    ALONE: {},
    "curriculum alone": CURRICULUM,
    "joint training": JOINT,
    "projection": PROJECTION,
    "shared latent space": LATENT,
    "fine-tuning": FINE_TUNING,
    "all together": LATENT | PROJECTION | FINE_TUNING | CURRICULUM,
}
VARIED = ("model", "targets", "seed", "ensemble", "learning_rate", "curriculum", *NO_TRANSFER)


class Arm(Record):
    """One run."""

    model: Model
    strategy: str
    boxes: int  # that it trains on
    seed: int
    learning_rate: float

    @property
    def name(self) -> str:
        strategy = self.strategy.replace(" ", "-")
        return f"{self.model}-{strategy}-{self.boxes}-seed{self.seed}-{self.learning_rate!r}"


class Terms(StoredRecord):
    """What all runs share. Runs on other terms cannot be compared with them."""

    format: Literal["raygcs-transfer-study"] = "raygcs-transfer-study"
    version: int = 1
    settings: dict[str, Any]
    data_fingerprints: tuple[str, ...]

    def config(self, arm: Arm) -> Config:
        own = NO_TRANSFER | dict(STRATEGIES.get(arm.strategy, {}))
        if not _has_routes(arm.model):
            own |= {"lambda_contrastive": 0, "lambda_crossing": 0}
        own |= {"model": arm.model, "seed": arm.seed, "learning_rate": arm.learning_rate}
        return layered(("--set", self.settings | own))


class Plan(Record):
    models: tuple[Model, ...]
    strategies: tuple[str, ...]  # the first is `ALONE`
    counts: tuple[int, ...]  # of boxes, for the learning curves
    few: int  # the count at which strategies are compared
    seeds: int
    learning_rates: tuple[Rate, ...]

    def strategies_of(self, model: str) -> list[str]:
        return [k for k in self.strategies if _has_routes(model) or STRATEGIES[k] is not LATENT]


def transfers(strategy: str) -> bool:
    return not NO_TRANSFER.keys().isdisjoint(STRATEGIES[strategy])


def _has_routes(model: str) -> bool:
    return network_class(model).NEEDS == "pairs"
