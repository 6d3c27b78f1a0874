"""Frozen typed records, and the refusal that a user reads when a file does not fit one."""

import json
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from raygcs.errors import InputError, unknown

MAX_YAML_BYTES = 1_000_000


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def parse(cls, values: Any, place: str | Path) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A mistyped key also shows as a missing one; the typo is the cause.
            problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise InputError(f"{place}: {unknown('key', key, list(cls.model_fields))}")
        cause = problem["msg"].removeprefix("Value error, ")
        if key and problem["type"] != "missing":
            key = f"{key} is {str(problem['input'])[:60]}"
        raise InputError(f"{place}: {key}: {cause}." if key else f"{place}: {cause}.")


class StoredRecord(Record):
    """The JSON file that describes a stored folder. Subclasses set `version`'s default."""

    version: int

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            values = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"{path} cannot be read ({error}). Restore it from a copy.") from None
        version = values.get("version") if isinstance(values, dict) else None
        if isinstance(version, int) and version > cls.model_fields["version"].default:
            raise InputError(f"{path} has format version {version}. Upgrade raygcs to read it.")
        return cls.parse(values, path)


class Span(Record):
    low: float
    high: float
    log: bool = False

    @model_validator(mode="after")
    def _is_a_span(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        if self.log and self.low <= 0:
            raise ValueError("a log scale cannot reach zero; list the values, as in [0, 0.01, 1]")
        return self


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which YAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.YAMLError(f"{key.value!r} is repeated on line {key.start_mark.line + 1}")
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_yaml(text: str | bytes, place: str | Path) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{place} is not valid YAML: {' '.join(str(error).split())}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > MAX_YAML_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_YAML_BYTES:,} bytes.")
    values = parse_yaml(path.read_bytes(), path)
    if not isinstance(values, dict):
        raise InputError(f"{path} must hold lines of the form `key: value`.")
    return values
