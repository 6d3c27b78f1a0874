"""A named search on disk, saved after every trial so that the same name resumes it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from raygcs.errors import InputError
from raygcs.files import held_alone, workspace, write_text
from raygcs.records import StoredRecord
from raygcs.training.space import Space
from raygcs.training.trial import Trial


class _State(StoredRecord):
    version: int = 1
    space: dict[str, Any]
    data_fingerprint: str
    run_id: str | None = None
    trials: tuple[Trial, ...] = ()
    decided: bool = False  # that run has logged its winner's settings, which MLflow never changes
    result: dict[str, Any] | None = None


class Study:
    def __init__(self, folder: Path, space: Space, data_fingerprint: str) -> None:
        self.folder, self._path = folder, folder / "study.json"
        asked = _State(space=space.model_dump(mode="json"), data_fingerprint=data_fingerprint)
        self.state = _State.read(self._path) if self._path.exists() else asked
        for field, what in (("space", "search space or settings"), ("data_fingerprint", "data")):
            if getattr(self.state, field) != getattr(asked, field):
                raise InputError(
                    f"The search {folder.name!r} ran with other {what}. Use a new --name."
                )

    def update(self, **changes: Any) -> None:
        self.state = self.state.model_copy(update=changes)
        write_text(self._path, self.state.model_dump_json())


@contextmanager
def open_study(name: str, space: Space, data_fingerprint: str) -> Iterator[Study]:
    studies = workspace() / "studies"
    refusal = f"The search {name!r} is running now. Wait, or use a new --name."
    with held_alone(studies / f".{name}.lock", refusal):
        yield Study(studies / name, space, data_fingerprint)
