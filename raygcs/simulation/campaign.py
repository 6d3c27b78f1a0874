"""The runs of one `simulate` command, kept on disk so that repeating the command resumes it."""

import shutil
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from typing import Literal

from raygcs.data.manifest import MANIFEST, Manifest
from raygcs.data.splits import complete_splits
from raygcs.data.tables import open_parquet, to_cases, write_parquet
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError, RunError
from raygcs.files import output_path, staged, unused_folder, write_text
from raygcs.records import StoredRecord
from raygcs.schema.case import Case
from raygcs.schema.radial_grid import parse_radial_grid
from raygcs.simulation.flow import Rejection, run_flow
from raygcs.simulation.prior import draw_radial_case

UNFINISHED = "unfinished"
SPARE_REJECTIONS = 10  # past the good runs' count by this many, the fault is not chance


class Plan(StoredRecord):
    version: int = 1
    geometry: Literal["radial"]
    cases: int
    grid: str
    seed: int

    @property
    def command(self) -> str:
        options = f"--cases {self.cases} --grid {self.grid} --seed {self.seed}"
        return f"raygcs simulate {self.geometry} {options}"

    def run(self, realisation: int) -> Case | Rejection:
        return run_flow(draw_radial_case(parse_radial_grid(self.grid), self.seed, realisation))


class Campaign:
    """The dataset is the first `plan.cases` good realisations, in whatever order they finish."""

    def __init__(self, out: str | Path, plan: Plan) -> None:
        self.folder, self.plan = output_path(out), plan
        self._runs = self.folder / UNFINISHED
        if self.finished:
            earlier = Manifest.read(self.folder / MANIFEST).source.get("command")
        elif self._runs.exists():
            earlier = Plan.read(self._runs / "plan.json").command
        else:
            with staged(unused_folder(out)) as draft:
                write_text(draft / UNFINISHED / "plan.json", plan.model_dump_json())
            earlier = plan.command
        if earlier != plan.command:
            raise InputError(
                f"{self.folder} holds the cases of `{earlier}` and is left as it is. Repeat that "
                "command, or choose another --out."
            )
        self.good = {int(path.stem) for path in self._runs.glob("[0-9]*.parquet")}
        self.rejected = {
            int(path.stem): Rejection.model_validate_json(path.read_bytes())
            for path in self._runs.glob("[0-9]*.json")
        }

    @property
    def finished(self) -> bool:
        return (self.folder / MANIFEST).exists()

    def pending(self) -> list[int]:
        """The realisations that would complete the dataset if none were rejected."""
        untried = (i for i in count() if i not in self.good and i not in self.rejected)
        return list(islice(untried, self.plan.cases - len(self.good)))

    def record(self, run: Case | Rejection) -> None:
        if isinstance(run, Case):
            with staged(self._runs / f"{run.realisation}.parquet") as draft:
                write_parquet([run], draft, 1)
            self.good.add(run.realisation)
            return
        write_text(self._runs / f"{run.realisation}.json", run.model_dump_json())
        self.rejected[run.realisation] = run
        if len(self.rejected) >= len(self.good) + SPARE_REJECTIONS:
            # The machine is the likely cause, so the same command should try these again.
            for realisation in self.rejected:
                (self._runs / f"{realisation}.json").unlink()
            raise RunError(
                f"{len(self.rejected)} runs were rejected and {len(self.good)} were good. "
                f"The last: {run.detail}"
            )

    def finish(self) -> None:
        if not self.finished:
            rejected = [self.rejected[i].model_dump() for i in sorted(self.rejected)]
            splits = complete_splits(["train"] * self.plan.cases, self.plan.seed)
            source = {"command": self.plan.command, "rejected": rejected}
            write_dataset(self.folder, self._good_cases(), splits, source)
        shutil.rmtree(self._runs, ignore_errors=True)

    def _good_cases(self) -> Iterator[Case]:
        grid = parse_radial_grid(self.plan.grid)
        for realisation in sorted(self.good):
            with open_parquet(self._runs / f"{realisation}.parquet") as file:
                yield from to_cases(file.read(), grid)
