"""manifest.json: what a dataset folder holds. It is written last, so it vouches for the rest."""

import hashlib
import json
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from raygcs.errors import unknown
from raygcs.records import Record, StoredRecord
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES, Split

MANIFEST = "manifest.json"


class Shard(Record):
    file: str = Field(pattern=r"^shard-\d+\.parquet$")
    cases: int = Field(gt=0)
    bytes: int
    sha256: str


class Manifest(StoredRecord):
    format: Literal["raygcs-dataset"] = "raygcs-dataset"
    version: int = 1
    source: dict[str, Any]  # how the cases were made
    grid: Grid
    variables: tuple[str, ...]
    cases_per_row_group: int = Field(gt=0)
    shards: tuple[Shard, ...]
    splits: tuple[Split, ...]  # one for each case
    digests: dict[Split, str]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        stored = sum(shard.cases for shard in self.shards)
        if stored != len(self.splits):
            raise ValueError(f"shards hold {stored} cases but splits names {len(self.splits)}")
        for name in set(self.variables) - set(VARIABLES):
            raise ValueError(unknown("variable", name, list(VARIABLES)))
        return self

    @property
    def rejected(self) -> list[dict[str, Any]]:
        """The runs that `simulate` made and did not keep."""
        parts = (self.source, *self.source.get("appended", []))
        return [run for part in parts for run in part.get("rejected", [])]

    @property
    def seeds(self) -> set[int]:
        """Of the `simulate` commands that made it."""
        parts = (self.source, *self.source.get("appended", []))
        return {part["plan"]["seed"] for part in parts if "plan" in part}

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(self.digests, sort_keys=True).encode()).hexdigest()[:16]
