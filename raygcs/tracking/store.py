"""The tracking store: MLFLOW_TRACKING_URI if it is set, else SQLite in the workspace."""

import os
from urllib.parse import urlsplit

import requests
from filelock import FileLock
from mlflow import MlflowClient

from raygcs.errors import InputError
from raygcs.files import workspace

EXPERIMENT = "raygcs"


def tracking_uri() -> str:
    embedded = f"sqlite:///{workspace() / 'mlflow.db'}"
    return os.environ.get("MLFLOW_TRACKING_URI") or embedded


def is_server(uri: str) -> bool:
    return uri.startswith(("http://", "https://"))


def exclusive() -> FileLock:
    """Held while a store is created or an alias moves; neither is safe in two processes."""
    return FileLock(workspace() / "mlflow.lock")


def open_client() -> MlflowClient:
    uri = tracking_uri()
    if is_server(uri):
        _require_answer(uri)
    with exclusive():
        return MlflowClient(uri, uri)


def experiment_id(client: MlflowClient) -> str:
    name = os.environ.get("MLFLOW_EXPERIMENT_NAME") or EXPERIMENT
    with exclusive():
        experiment = client.get_experiment_by_name(name)
        if experiment is None:
            # Without a server MLflow would put artifacts under the current folder.
            local = not is_server(client.tracking_uri)
            artifacts = (workspace() / "artifacts").as_uri() if local else None
            kind = {"mlflow.experimentKind": "custom_model_development"}  # opens on the runs table
            return client.create_experiment(name, artifacts, kind)
    if experiment.lifecycle_stage != "active":
        raise InputError(
            f"The MLflow experiment {name!r} is deleted. Restore it with `mlflow experiments "
            f"restore -x {experiment.experiment_id}`, or set MLFLOW_EXPERIMENT_NAME."
        )
    return str(experiment.experiment_id)


def _require_answer(uri: str) -> None:
    """MLflow would retry a dead server for minutes."""
    try:
        requests.head(uri, timeout=5)
    except requests.exceptions.SSLError:
        return  # it answered; certificates are MLflow's business
    except requests.RequestException:
        place = urlsplit(uri).netloc.rpartition("@")[2]  # without credentials
        raise InputError(
            f"MLFLOW_TRACKING_URI names {place}, where no server answers. Start it, or unset the "
            "variable to use the workspace's own store."
        ) from None
