"""What a MODEL argument names: a folder, or a model in MLflow."""

import re
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from raygcs.files import local_path
from raygcs.surrogate import BUNDLED, CARD

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate


def load(location: str | Path) -> Surrogate:
    """The surrogate in a folder, at an MLflow URI such as `models:/ufno@champion`, or `radial`,
    the bundled one."""
    from raygcs.surrogate.surrogate import Surrogate

    if not _is_mlflow_uri(location):
        own = local_path(location)
        bundled = str(location) == BUNDLED.name and not (own / CARD).exists()
        return Surrogate.load(BUNDLED if bundled else own)
    from raygcs.tracking.registry import download

    with tempfile.TemporaryDirectory() as folder:
        return Surrogate.load(download(str(location), Path(folder)))


def resolved(location: str | Path) -> str:
    """A name that means the same surrogate later and elsewhere."""
    if _is_mlflow_uri(location):
        from raygcs.tracking.registry import pinned

        return pinned(str(location))
    own = local_path(location)
    return str(own.resolve()) if (own / CARD).exists() else str(location)


def is_surrogate(location: str | Path) -> bool:
    if _is_mlflow_uri(location):
        return True
    own = local_path(location)
    return (own / CARD).exists() if own.exists() else str(location) == BUNDLED.name


def _is_mlflow_uri(location: str | Path) -> bool:
    return bool(re.match("(models|runs):/", str(location)))
