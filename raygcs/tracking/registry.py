"""Surrogates in MLflow's model registry, and which of them is `champion`."""

import re
import tempfile
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from pathlib import Path

import mlflow.artifacts
import mlflow.pyfunc
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from raygcs.errors import InputError
from raygcs.evaluation import ERROR
from raygcs.surrogate import CARD
from raygcs.surrogate.card import Card
from raygcs.tracking.run import Run
from raygcs.tracking.store import exclusive, open_client

CHAMPION, ARTIFACT = "champion", "model"
# raygcs itself is left out: on PyPI that name would fetch somebody else's package.
REQUIREMENTS: tuple[str, ...] = (
    "torch",
    "numpy",
    "pydantic",
    "pyyaml",
    "safetensors",
    "xarray",
    "h5netcdf",
)
REQUIREMENTS += ("cachetools", "CoolProp", "filelock", "numba", "pyarrow", "scipy")


@dataclass(frozen=True)
class Registration:
    uri: str
    champion: bool
    reason: str


def log_model(run: Run, folder: Path) -> None:
    requirements = [f"{name}=={installed_version(name).split('+')[0]}" for name in REQUIREMENTS]
    with tempfile.TemporaryDirectory() as scratch:
        mlflow.pyfunc.save_model(
            f"{scratch}/{ARTIFACT}",
            python_model=str(Path(__file__).with_name("pyfunc_model.py")),
            artifacts={"surrogate": str(folder)},
            pip_requirements=requirements,
            signature=False,  # one of float32 refuses float64; the model checks its own input
        )
        run.client.log_artifacts(run.id, f"{scratch}/{ARTIFACT}", ARTIFACT)


def register(run: Run, name: str, card: Card) -> Registration:
    """Make the run's model a version of `name`, once, and champion if it has earned that."""
    client = run.client
    merit = {
        "validation_error": repr(card.scores["validation"][ERROR]),
        "validation_fingerprint": card.validation_fingerprint,
        "targets": ",".join(card.config.targets),
    }
    with exclusive():
        if not client.search_registered_models(f"name = '{name}'"):
            client.create_registered_model(name)
        source = f"{client.get_run(run.id).info.artifact_uri}/{ARTIFACT}"
        earlier = client.search_model_versions(f"name = '{name}' and run_id = '{run.id}'")
        entry = earlier[0] if earlier else client.create_model_version(name, source, run.id, merit)
        holder = client.get_registered_model(name).aliases.get(CHAMPION)
        if holder is None or str(holder) == str(entry.version):
            wins, reason = True, "no other version held the alias"
        else:
            wins, reason = _contest(merit, client.get_model_version(name, holder).tags, holder)
        if wins:
            client.set_registered_model_alias(name, CHAMPION, entry.version)
    return Registration(f"models:/{name}/{entry.version}", wins, reason)


def _contest(ours: dict[str, str], theirs: dict[str, str], holder: str) -> tuple[bool, str]:
    if any(ours[key] != theirs.get(key) for key in ("validation_fingerprint", "targets")):
        return False, f"version {holder} was validated on other data or fields; see --register-as"
    error, held = float(ours["validation_error"]), float(theirs["validation_error"])
    return error < held, f"validation error {error:.4f} against version {holder}'s {held:.4f}"


def download(uri: str, into: Path) -> Path:
    """The surrogate folder of a logged model. None of the model's code is run."""
    client = open_client()
    try:
        mlflow.artifacts.download_artifacts(
            _resolved(client, uri), dst_path=str(into), tracking_uri=client.tracking_uri
        )
    except (MlflowException, OSError) as error:
        raise InputError(
            f"{uri} cannot be fetched: {error}. `raygcs tune` registers models."
        ) from None
    for card in into.rglob(CARD):
        return card.parent
    raise InputError(f"{uri} is not a raygcs surrogate: it has no {CARD}.")


def _resolved(client: MlflowClient, uri: str) -> str:
    """MLflow would look a `models:/` URI up in its global store, whichever store it is given."""
    if not uri.startswith("models:/"):
        return uri
    return client.get_model_version_download_uri(*_version(client, uri))


def pinned(uri: str) -> str:
    """With the version in place of an alias, which may move."""
    if not uri.startswith("models:/"):
        return uri
    return "models:/{}/{}".format(*_version(open_client(), uri))


def _version(client: MlflowClient, uri: str) -> tuple[str, str]:
    if not (parts := re.fullmatch(r"models:/([^/@']+)(?:@(.+)|/(\d+)|/latest)/?", uri)):
        raise InputError(f"{uri}: write models:/NAME@ALIAS, models:/NAME/VERSION or …/latest.")
    name, alias, version = parts.groups()
    if alias:
        version = client.get_model_version_by_alias(name, alias).version
    elif not version:
        newest = client.search_model_versions(f"name = '{name}'", 1, ["version_number DESC"])
        version = newest[0].version if newest else "1"
    return name, version
