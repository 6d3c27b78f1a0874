"""The runs of one `simulate` command, kept on disk so that repeating the command resumes it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from raygcs.data.appending import append_cases, require_fit, splits_after
from raygcs.data.dataset import SECTIONS, UNFINISHED, Dataset, open_dataset
from raygcs.data.manifest import MANIFEST, Manifest
from raygcs.data.splits import complete_splits
from raygcs.data.tables import open_parquet, to_cases, write_parquet
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError, RunError
from raygcs.files import staged, unused_folder, write_text
from raygcs.physics.plume import peak_buildup, plume_extent
from raygcs.records import StoredRecord
from raygcs.schema.case import Case
from raygcs.schema.grid import Geometry
from raygcs.schema.variables import Split
from raygcs.simulation.design import MAX_FITTED, Focus, latin_hypercube, random_point
from raygcs.simulation.flow_results import output_names
from raygcs.simulation.plan import Plan
from raygcs.simulation.rejection import Rejection

SPARE_REJECTIONS = 10  # past the good runs' count by this many, the fault is not chance


class _Start(StoredRecord):
    version: int = 1
    plan: Plan
    earlier_cases: int = 0
    first_realisation: int = 0


class Campaign:
    """The new cases are the first `plan.cases` good realisations, in whatever order they finish."""

    def __init__(self, folder: Path, plan: Plan, append: bool) -> None:
        self.folder, self.plan, self._runs = folder, plan, folder / UNFINISHED
        if self._runs.exists():
            self._start = _Start.read(self._runs / "start.json")
            self._require_same(self._start.plan.model_dump(mode="json"), self._start.plan.command)
            if self._start.earlier_cases and not append:
                raise InputError(f"{folder} is being appended to. Finish that with --append.")
        elif append:
            self._begin_after(open_dataset(folder))
        elif (folder / MANIFEST).exists():
            source, self._start = Manifest.read(folder / MANIFEST).source, _Start(plan=plan)
            self._require_same(source.get("plan"), source.get("command"))
        else:
            self._start = _Start(plan=plan)
            with staged(unused_folder(folder)) as draft:
                write_text(draft / UNFINISHED / "start.json", self._start.model_dump_json())
        own = self._runs / plan.geometries[0]
        self.good = {int(path.stem) for path in own.glob("[0-9]*.parquet")}
        self.rejected = {
            int(path.stem): Rejection.model_validate_json(path.read_bytes())
            for path in self._runs.glob("[0-9]*.json")
        }
        tried, self._under_way = self.good | set(self.rejected), 0
        self._untried = (i for i in count(self._start.first_realisation) if i not in tried)

    @property
    def finished(self) -> bool:
        return self._is_written(self.folder)

    def next_jobs(self) -> list[tuple[int, np.ndarray]]:
        """The realisations, with their points, that end this stage together with those under way,
        if none is rejected."""
        spread = len(self.good) < self.plan.spread_cases
        wanted = (self.plan.spread_cases if spread else self.plan.cases) - len(self.good)
        numbers = list(islice(self._untried, max(0, wanted - self._under_way)))
        self._under_way += len(numbers)
        return [(i, self._point(i) if spread else self._focus.point(i)) for i in numbers]

    def record(self, run: list[Case] | Rejection) -> None:
        self._under_way -= 1
        if not isinstance(run, Rejection):
            for case in reversed(run):  # the dataset's own geometry marks the run as done
                with staged(self._file(case.grid.geometry, case.realisation)) as draft:
                    write_parquet([case], draft, 1)
            self.good.add(run[0].realisation)
            return
        write_text(self._runs / f"{run.realisation}.json", run.model_dump_json())
        self.rejected[run.realisation] = run
        if len(self.rejected) >= len(self.good) + SPARE_REJECTIONS:
            # The machine is the likely cause, so the same command should try these again.
            # But not those of a stage that is over, whose numbers would now get other points.
            spread = sorted(self.good)[self.plan.spread_cases - 1 :]
            for realisation in (i for i in self.rejected if not spread or i > spread[0]):
                (self._runs / f"{realisation}.json").unlink()
            raise RunError(
                f"{len(self.rejected)} runs were rejected and {len(self.good)} were good. "
                f"The last: {run.detail}"
            )

    def finish(self) -> None:
        plan = self.plan
        source = {
            "command": plan.command,
            "plan": plan.model_dump(mode="json"),
            "rejected": [self.rejected[i].model_dump() for i in sorted(self.rejected)],
        }
        for geometry, folder in reversed(self._folders().items()):
            if self._is_written(folder):
                continue
            cases = self._cases(geometry, sorted(self.good))
            if self._start.earlier_cases:
                append_cases(open_dataset(folder), cases, self._splits(), source)
            else:
                write_dataset(folder, cases, self._splits(), source)
        if self._runs.exists():  # moved first, so that half of it is never taken for a campaign
            with TemporaryDirectory(prefix=".", dir=self.folder) as discarded:
                self._runs.rename(Path(discarded, UNFINISHED))

    def _begin_after(self, data: Dataset) -> None:
        if (data.sections is not None) != (self.plan.kind == "paired"):
            raise InputError(
                f"{self.folder}: pairs can be appended to pairs, and nothing else can."
            )
        case = self.plan.draw(0)[0]
        grid, variables = self.plan.grid(case.grid.geometry), (*case.values, *output_names(case))
        require_fit(data, grid, variables, f"`{self.plan.command}`")
        first = data.next_realisation
        self._start = _Start(plan=self.plan, earlier_cases=len(data), first_realisation=first)
        with staged(self._runs) as draft:
            write_text(draft / "start.json", self._start.model_dump_json())

    def _require_same(self, plan: object, command: object) -> None:
        if plan != self.plan.model_dump(mode="json"):
            edited = ", from before the prior was edited," * (command == self.plan.command)
            raise InputError(
                f"{self.folder} holds the cases of `{command}`{edited} and is left as it is. "
                "Repeat that command, add to it with --append, or choose another --out."
            )

    def _folders(self) -> dict[Geometry, Path]:
        return dict(zip(self.plan.geometries, (self.folder, self.folder / SECTIONS), strict=False))

    def _is_written(self, folder: Path) -> bool:
        path = folder / MANIFEST
        return path.exists() and len(Manifest.read(path).splits) > self._start.earlier_cases

    def _splits(self) -> list[Split]:
        """Focused runs only train: scores and intervals must reflect the prior."""
        plan = self.plan
        spread: list[Split] = ["train"] * plan.spread_cases
        if self._start.earlier_cases:
            spread = splits_after(open_dataset(self.folder).splits, spread, plan.seed)
        else:
            spread = complete_splits(spread, plan.seed)
        return spread + ["train"] * (plan.cases - len(spread))

    def _point(self, realisation: int) -> np.ndarray:
        """A rejected run's replacement lies at random, since its own point may always fail."""
        place = realisation - self._start.first_realisation
        if self.plan.design == "random" or place >= self.plan.spread_cases:
            return random_point(self.plan.seed, realisation, len(self.plan.prior.varied))
        return np.asarray(self._latin[place])

    @cached_property
    def _latin(self) -> np.ndarray:
        plan, first = self.plan, self._start.first_realisation
        return latin_hypercube(plan.seed, first, plan.spread_cases, len(plan.prior.varied))

    @cached_property
    def _focus(self) -> Focus:
        fitted = sorted(self.good)[: min(self.plan.spread_cases, MAX_FITTED)]
        outputs = [
            (plume_extent(c, c["saturation"]).max(), peak_buildup(c, c["pressure_buildup"]).max())
            for c in self._cases(self.plan.geometries[0], fitted)
        ]
        return Focus(np.array(list(map(self._point, fitted))), np.array(outputs), self.plan.seed)

    def _file(self, geometry: Geometry, realisation: int) -> Path:
        return self._runs / geometry / f"{realisation}.parquet"

    def _cases(self, geometry: Geometry, realisations: Iterable[int]) -> Iterator[Case]:
        grid = self.plan.grid(geometry)
        for realisation in realisations:
            with open_parquet(self._file(geometry, realisation)) as file:
                yield from to_cases(file.read(), grid)
