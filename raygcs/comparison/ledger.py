"""A comparison's folder. Each run is saved as it ends, so the same command resumes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from raygcs.comparison.outcome import Outcome
from raygcs.comparison.plan import Contender, Terms
from raygcs.errors import InputError
from raygcs.files import folder_in_use, output_path, staged, unused_folder, write_text
from raygcs.records import StoredRecord
from raygcs.surrogate.surrogate import Surrogate

STATE, OUTCOME, SURROGATE = "comparison.json", "outcome.json", "surrogate"


class _State(StoredRecord):
    format: Literal["raygcs-comparison"] = "raygcs-comparison"
    version: int = 1
    terms: Terms
    data_fingerprint: str
    run_id: str | None = None


class Ledger:
    """Nothing is written before `begin`."""

    def __init__(self, folder: Path, terms: Terms, data_fingerprint: str) -> None:
        self.folder = folder
        self._state = asked = _State(terms=terms, data_fingerprint=data_fingerprint)
        if not (folder / STATE).is_file():
            unused_folder(folder)
            return
        self._state = _State.read(folder / STATE)
        if self._state.data_fingerprint != asked.data_fingerprint:
            raise InputError(f"{folder} holds a comparison on other data. Choose another --out.")
        if self._state.terms != asked.terms:
            raise InputError(
                f"{folder} holds a comparison with another budget or other settings "
                f"({self._state.terms.model_dump_json()}). Repeat those, or choose another --out."
            )

    @property
    def run_id(self) -> str | None:
        return self._state.run_id

    def begin(self, run_id: str) -> None:
        self._state = self._state.model_copy(update={"run_id": run_id})
        write_text(self.folder / STATE, self._state.model_dump_json(indent=1))

    def find(self, contender: Contender) -> Outcome | None:
        path = self._run_folder(contender) / OUTCOME
        return Outcome.read(path) if path.exists() else None

    def record(self, outcome: Outcome, surrogate: Surrogate | None) -> None:
        with staged(self._run_folder(outcome.contender)) as draft:
            write_text(draft / OUTCOME, outcome.model_dump_json())
            if surrogate:
                surrogate.save(draft / SURROGATE)

    def surrogate_folder(self, contender: Contender) -> Path:
        return self._run_folder(contender) / SURROGATE

    def _run_folder(self, contender: Contender) -> Path:
        return self.folder / "runs" / contender.name


@contextmanager
def open_ledger(out: str | Path, terms: Terms, data_fingerprint: str) -> Iterator[Ledger]:
    folder = output_path(out)
    with folder_in_use(folder, "A comparison"):
        yield Ledger(folder, terms, data_fingerprint)


@contextmanager
def held_on_terms(folder: Path, terms: StoredRecord) -> Iterator[None]:
    """A study's folder: a new one, or one that was begun on the same terms."""
    with folder_in_use(folder, "A comparison"):
        if not (folder / STATE).is_file():
            write_text(unused_folder(folder) / STATE, terms.model_dump_json(indent=1))
        elif terms.read(folder / STATE) != terms:
            raise InputError(
                f"{folder} holds a comparison on other data or terms, which its {STATE} gives. "
                "Repeat those, or choose another --out."
            )
        yield
