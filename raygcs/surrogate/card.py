"""surrogate.json: all that a surrogate is, but for its weights."""

from typing import Any, Literal

from raygcs.data.writer import inputs_digest
from raygcs.records import Record, StoredRecord
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.surrogate.config import SurrogateConfig
from raygcs.surrogate.findings import Findings
from raygcs.surrogate.ranges import Range
from raygcs.surrogate.scalers import Scaler


def case_mark(case: Case) -> str:
    return inputs_digest(case).hex()[:12]


class Sections(Record):
    """Those that a surrogate of boxes also learned from."""

    grid: Grid
    ranges: dict[str, Range]
    served: bool  # they were trained on to the end
    crossed: bool  # so were the routes between the geometries


class Parent(Record):
    """The surrogate that training started from."""

    location: str
    data_fingerprint: str


class Card(StoredRecord):
    format: Literal["raygcs-surrogate"] = "raygcs-surrogate"
    version: int = 1
    config: SurrogateConfig
    grid: Grid
    scalers: dict[str, Scaler]
    ranges: dict[str, Range]  # of the training cases
    parameters: dict[str, Scaler] = {}  # noqa: RUF012 (of the prior, if the network reads them)
    sections: Sections | None = None
    parent: Parent | None = None
    findings: Findings | None = None  # only for features
    training: dict[str, Any]  # the other settings that it was trained with
    data_fingerprint: str
    validation_fingerprint: str
    trained_on: tuple[str, ...] = ()  # the `case_mark` of some training cases, to know them again
    scores: dict[str, dict[str, float]] = {}  # noqa: RUF012 (by split)

    @property
    def corrected(self) -> Findings | None:
        """The findings, if the network corrects a forecast. It does not where that would fail."""
        foreseen = self.findings.foreseen if self.findings else ()
        usable = self.config.features and set(self.config.targets) <= set(foreseen)
        return self.findings if usable else None

    @property
    def outputs(self) -> tuple[str, ...]:
        targets = self.config.targets
        return (*targets, *self.corrected.extras(targets)) if self.corrected else targets

    @property
    def conserves_mass(self) -> bool:
        balanced = bool(self.corrected and self.corrected.balanced)
        return balanced and self.config.conserve_mass and "dissolved" in self.outputs
