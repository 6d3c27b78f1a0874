"""Neural surrogates of CO2 storage simulations: train them, tune them, say how far to trust them.

Names load on first use, so importing raygcs loads none of torch, Ray and MLflow.
"""

import importlib
import os
from typing import Any

__version__ = "0.1.0"

# Page faults on large temporaries cost torch as much as the arithmetic. It reads this once.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

COMMANDS = (
    "simulate",
    "import_data",
    "export",
    "info",
    "train",
    "tune",
    "compare",
    "evaluate",
    "predict",
    "uq",
    "assess",
    "calibrate",
    "compare_uq",
    "transfer_study",
    "ui",
)
_HOMES = {
    "Case": "schema.case",
    "Dataset": "data.dataset",
    "Grid": "schema.grid",
    "InputError": "errors",
    "RunError": "errors",
    "Surrogate": "surrogate.surrogate",
    "derive": "data.derived",
    "load": "workflows.locations",
    "make_case": "schema.case",
    "open_dataset": "data.dataset",
} | {command: f"workflows.{command}" for command in COMMANDS}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'raygcs' has no attribute {name!r}")
    return getattr(importlib.import_module(f"raygcs.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
