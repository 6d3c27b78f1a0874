"""What a MODEL argument names: a folder, or a model in MLflow."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from raygcs.files import local_path
from raygcs.surrogate import CARD

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate


def load(location: str | Path) -> "Surrogate":
    """The surrogate in a folder, or at an MLflow URI such as `models:/ufno@champion`."""
    from raygcs.surrogate.surrogate import Surrogate

    if not _is_mlflow_uri(location):
        return Surrogate.load(local_path(location))
    from raygcs.tracking.registry import download

    with tempfile.TemporaryDirectory() as folder:
        return Surrogate.load(download(str(location), Path(folder)))


def is_surrogate(location: str | Path) -> bool:
    return _is_mlflow_uri(location) or (local_path(location) / CARD).exists()


def _is_mlflow_uri(location: str | Path) -> bool:
    return bool(re.match("(models|runs):/", str(location)))
