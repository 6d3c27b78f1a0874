"""The stages of `compare-uq`. Each result is saved as it ends, so the same command resumes."""

import shutil
import time
from collections import deque
from collections.abc import Callable
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from raygcs import progress
from raygcs.cluster.sampling import actor_pool
from raygcs.cluster.session import connected
from raygcs.cluster.tasks import map_unordered
from raygcs.comparison import classical
from raygcs.comparison.ledger import held_on_terms
from raygcs.comparison.uq_methods import NETWORKS, TEST, UNFAMILIAR, Result, Study, Terms
from raygcs.comparison.uq_scoring import classical_result, network_scores, network_seconds
from raygcs.data.dataset import Dataset, open_dataset
from raygcs.data.writer import write_dataset
from raygcs.errors import RunError
from raygcs.files import staged, write_text
from raygcs.report.uq_page import write_report
from raygcs.schema.case import Case
from raygcs.simulation.design import latin_hypercube
from raygcs.simulation.plan import Plan
from raygcs.simulation.rejection import Rejection
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run
from raygcs.workflows.train import train


def run_studies(folder: Path, terms: Terms, datasets: list[Dataset]) -> dict[str, Any]:
    with (
        held_on_terms(folder, terms),
        connected(),
        Run.create(folder.name, datasets[0]).running() as run,
    ):
        kinds = [data.grid.geometry for data in datasets]
        names = [kind + str(i + 1) * (kinds.count(kind) > 1) for i, kind in enumerate(kinds)]
        studies = [
            _Stages(folder / name, terms, data).study()
            for name, data in zip(names, datasets, strict=True)
        ]
        page, *tables = write_report(folder, terms, studies)
        for path in (page, *tables):
            run.client.log_artifact(run.id, str(path))
    results = {
        study.name: {title: each.scores for title, each in study.on(TEST)} for study in studies
    }
    return {"report": str(page), "run_id": run.id, "results": results}


class _Stages:
    def __init__(self, folder: Path, terms: Terms, data: Dataset) -> None:
        self._folder, self._terms, self._data = folder, terms, data
        source, self._notes = data.manifest.source, list[str]()
        self._plan = None
        if "plan" not in source or "appended" in source:
            self._notes.append("Its cases have no single prior, so only the networks are compared.")
        else:
            plan = Plan.parse(source["plan"], data.folder)
            self._plan = plan.model_copy(update={"kind": data.grid.geometry})
            if data.grid.geometry == "radial":
                self._notes.append("The unfamiliar priors are of sections and boxes only.")
            if not find_spec("opm"):
                self._notes.append("OPM Flow is not installed, so what needs new runs is left out.")

    def study(self) -> Study:
        results = [self._kept(name, partial(self._network, name)) for name in NETWORKS]
        methods, flow_seconds = [], None
        if (plan := self._plan) and plan.prior.varied:
            runs = self._data.split("train")
            methods += [
                ("Gaussian process", classical.gaussian_process, runs),
                ("Polynomial chaos", classical.polynomial_chaos, runs),
            ]
            if find_spec("opm"):
                # All nodes have the same rock, so that only the parameters differ.
                nodes = [(0, node) for node in classical.sparse_nodes(len(plan.prior.varied))]
                runs = self._simulated("nodes", plan, nodes)
                flow_seconds = runs.manifest.source["seconds"]
                methods.append(("Sparse grid", classical.sparse_grid, runs))
            for title, method, runs in methods:
                make = partial(
                    classical_result, title, method, plan.prior, runs, self._data, self._terms.level
                )
                results.append(self._kept(method.__name__, make))
        sizes = ", ".join(f"{count:,} {name}" for name, count in self._data.split_sizes.items())
        return Study(
            name=self._folder.name,
            description=f"{self._data.folder.name} has {self._data.grid}. Cases: {sizes}.",
            results=tuple(results),
            flow_seconds=flow_seconds,
            notes=tuple(self._notes),
        )

    def _kept(self, name: str, make: Callable[[], Result]) -> Result:
        if not (path := self._folder / f"{name}.json").exists():
            write_text(path, make().model_dump_json())
        return Result.read(path)

    def _network(self, name: str) -> Result:
        folder, settings = self._folder / name, self._terms.settings_of(name)
        sets = {TEST: self._data.split(TEST)} | self._unfamiliar
        shutil.rmtree(folder, ignore_errors=True)  # of an interrupted run, perhaps not calibrated
        started = time.perf_counter()
        assignments: Any = settings
        train(model=settings["model"], data=self._data.folder, set=assignments, out=folder)
        fit_seconds, surrogate = time.perf_counter() - started, Surrogate.load(folder)
        with actor_pool(surrogate, sum(map(len, sets.values()))) as pool:
            scored = network_scores(surrogate, sets, self._terms, pool)
        return Result(
            title=NETWORKS[name],
            scored=tuple(scored),
            fit_seconds=fit_seconds,
            stored_bytes=sum(path.stat().st_size for path in folder.iterdir()),
            **network_seconds(surrogate, sets[TEST]),
        )

    @cached_property
    def _unfamiliar(self) -> dict[str, Dataset]:
        plan, count, found = self._plan, self._terms.unfamiliar_cases, {}
        if not (plan and count and find_spec("opm")) or plan.kind == "radial":
            return {}
        for name in UNFAMILIAR:
            other = plan.model_copy(update={"prior": plan.prior.changed_by(plan.kind, name)})
            first = self._data.next_realisation
            points = latin_hypercube(plan.seed, first, count, len(other.prior.varied))
            found[name] = self._simulated(name, other, list(enumerate(points, first)))
        return found

    def _simulated(self, name: str, plan: Plan, jobs: list[tuple[int, np.ndarray]]) -> Dataset:
        """The good runs, with their mean seconds in the manifest."""

        def timed(place: int) -> tuple[int, list[Case] | Rejection, float]:
            started = time.perf_counter()
            return place, plan.run(jobs[place]), time.perf_counter() - started

        if not (folder := self._folder / name).exists():
            finished = map_unordered(timed, deque(range(len(jobs))))
            runs = sorted(progress.counted(f"Simulating {name}", finished, len(jobs)))
            if not (good := [run[0] for _, run, _ in runs if not isinstance(run, Rejection)]):
                raise RunError(f"Every run of {name} was rejected. The last: {runs[-1][1]}")
            with staged(folder) as draft:
                source = {"seconds": float(np.mean([run[2] for run in runs]))}
                write_dataset(draft, good, ["test"] * len(good), source)
        return open_dataset(folder)
