"""One MLflow run, written in batches."""

import json
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import xarray as xr
from matplotlib.figure import Figure
from mlflow import MlflowClient
from mlflow.entities import Dataset as LoggedDataset
from mlflow.entities import DatasetInput, Metric, Param

from raygcs import __version__
from raygcs.data.dataset import Dataset
from raygcs.tracking.store import experiment_id, open_client
from raygcs.training.config import Config
from raygcs.training.runtime import Report
from raygcs.training.task import Start
from raygcs.training.trial import Training, Trial

PARENT = "mlflow.parentRunId"


@dataclass(frozen=True)
class Run:
    client: MlflowClient
    experiment: str
    id: str

    @classmethod
    def create(cls, name: str, data: Dataset | None) -> Run:
        client = open_client()
        experiment = experiment_id(client)
        created = client.create_run(experiment, run_name=name, tags={"raygcs_version": __version__})
        run = cls(client, experiment, created.info.run_id)
        if data:
            run.log_data(data)
        return run

    @classmethod
    def find(cls, run_id: str) -> Run | None:
        """None if the store has no such run, or it was deleted."""
        client = open_client()
        experiment = experiment_id(client)
        found = client.search_runs([experiment], f"attributes.run_id = '{run_id}'")
        return cls(client, experiment, run_id) if found else None

    @contextmanager
    def running(self) -> Iterator[Run]:
        """However the block ends, the run is closed and says how."""
        self.client.update_run(self.id, status="RUNNING")
        status = "KILLED"
        try:
            yield self
            status = "FINISHED"
        except Exception:
            status = "FAILED"
            raise
        finally:
            self.client.set_terminated(self.id, status)

    def log_data(self, data: Dataset) -> None:
        fingerprint, source = data.manifest.fingerprint, json.dumps({"uri": str(data.folder)})
        entry = LoggedDataset(data.folder.name, fingerprint, "local", source)
        self.client.log_inputs(self.id, [DatasetInput(entry)])
        self.log_parameters({"data_fingerprint": fingerprint})

    def log_parent(self, start: Start) -> None:
        """The surrogate that training goes on from."""
        parent = {"model": start.location, "data_fingerprint": start.card.data_fingerprint}
        self.log_parameters({f"parent_{key}": value for key, value in parent.items()})
        self.client.set_tag(self.id, "parent_model", start.location)

    def log_config(self, config: Config) -> None:
        self.log_parameters(config.model_dump(mode="json", exclude_none=True))

    def log_parameters(self, values: Mapping[str, Any]) -> None:
        self.client.log_batch(self.id, params=[Param(k, str(v)) for k, v in values.items()])

    def log_reports(self, *reports: Report) -> None:
        points = ((r.metrics | {"steps_trained": r.step}, r.step) for r in reports)
        self.client.log_batch(self.id, [metric for point in points for metric in _metrics(*point)])

    def log_scores(self, prefix: str, scores: Mapping[str, float]) -> None:
        self.client.log_batch(self.id, _metrics({f"{prefix}_{k}": v for k, v in scores.items()}, 0))

    def log_figure(self, name: str, figure: Figure) -> None:
        self.client.log_figure(self.id, figure, f"{name}.png")

    def log_netcdf(self, name: str, arrays: xr.Dataset) -> None:
        folder, _, stem = name.rpartition("/")
        with tempfile.TemporaryDirectory() as scratch:
            arrays.to_netcdf(f"{scratch}/{stem}.nc", engine="h5netcdf")
            self.client.log_artifacts(self.id, scratch, folder)

    def log_json(self, name: str, values: dict[str, Any]) -> None:
        self.client.log_dict(self.id, values, f"{name}.json")

    @contextmanager
    def child(
        self, name: str, tags: dict[str, str], training: Training, config: Config, data: Dataset
    ) -> Iterator[Run]:
        """The record of a training that has ended. It counts as logged once the block is done."""
        tags = tags | {PARENT: self.id}
        tags |= {"mlflow.note.content": training.failure} if training.failure else {}
        created = self.client.create_run(
            self.experiment, round(1000 * training.started), tags, name
        )
        child = Run(self.client, self.experiment, created.info.run_id)
        child.log_data(data)
        child.log_config(config)
        child.log_reports(*training.reports)
        yield child
        status = "FAILED" if training.failure else "FINISHED"
        self.client.set_terminated(child.id, status, round(1000 * training.ended))

    def log_trial(self, trial: Trial, config: Config, data: Dataset) -> None:
        tags = {"trial": str(trial.number), "outcome": trial.outcome}
        with self.child(trial.name, tags, trial, config, data):
            pass

    def logged_children(self) -> set[str]:
        """The names of the whole child runs. One that was cut short is deleted."""
        names, token = set(), None
        while True:
            query = f"tags.`{PARENT}` = '{self.id}'"
            page = self.client.search_runs([self.experiment], query, page_token=token)
            for child in page:
                if child.info.status == "RUNNING":
                    self.client.delete_run(child.info.run_id)
                else:
                    names.add(child.info.run_name)
            if not (token := page.token):
                return names


def _metrics(values: Mapping[str, float], step: int) -> list[Metric]:
    now = round(1000 * time.time())
    return [Metric(name, value, now, step) for name, value in values.items()]
