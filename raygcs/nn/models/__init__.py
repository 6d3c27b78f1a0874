"""One file for each model. Its name is the model's, and its `NETWORK` is a `Network` class."""

import importlib
import pkgutil
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from raygcs.nn.network import Network

MODELS = tuple(module.name for module in pkgutil.iter_modules(__path__))  # loads no torch

if TYPE_CHECKING:
    Model = str
else:
    Model = Literal[MODELS]


def network_class(model: str) -> type[Network]:
    return importlib.import_module(f"{__name__}.{model}").NETWORK
