"""What `train --from` takes over from a surrogate, and what it must not change."""

from typing import Any

from raygcs.data.dataset import Dataset
from raygcs.errors import InputError
from raygcs.surrogate.card import Card, case_mark
from raygcs.surrogate.config import SurrogateConfig
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import BUDGETS, NO_TRANSFER, Config
from raygcs.training.task import Start

RATE_SHARE = 0.25  # of the first training's
CHANGEABLE = ("dropout", "precision", "conserve_mass", "prior_scales", "prior_share")


def inherited(card: Card, has_pairs: bool) -> dict[str, Any]:
    """Its settings but for the budget, at a lower rate and without what only a beginning needs."""
    values = card.config.model_dump(mode="json") | card.training
    values = {key: value for key, value in values.items() if key not in BUDGETS}
    values |= {"pretraining": 0, "curriculum": 0, "frozen": [], "layer_decay": 1}
    values["learning_rate"] *= 1 if card.parent else RATE_SHARE
    return values if has_pairs else values | NO_TRANSFER


def start_from(parent: Surrogate, location: str, config: Config, data: Dataset) -> Start:
    card = parent.card
    for key in SurrogateConfig.model_fields:
        if key not in CHANGEABLE and getattr(config, key) != getattr(card.config, key):
            raise InputError(
                f"{location} has {key}={getattr(card.config, key)}, which its weights depend on. "
                f"Leave {key} out, or leave --from out."
            )
    parent.require_own(data.grid, data.variables, data.folder)
    for split in (name for name, size in data.split_sizes.items() if size and name != "train"):
        if not set(card.trained_on).isdisjoint(map(case_mark, data.split(split).with_outputs([]))):
            raise InputError(
                f"{location} was trained on cases in the {split} split of {data.folder}, which "
                "would flatter it. Give new runs, or its own dataset with more appended."
            )
    return Start(location, card, parent.weights())
