"""A YAML file's values as the text that was typed, each knowing its line."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from raygcs.errors import InputError, unknown
from raygcs.files import read_text
from raygcs.records import MAX_YAML_BYTES
from raygcs.site.units import Measure

LONGEST_NAME = 200


@dataclass(frozen=True)
class Entry:
    path: Path
    key: str
    node: yaml.Node

    @classmethod
    def read(cls, path: Path) -> Entry:
        try:
            node = yaml.compose(text := read_text(path, MAX_YAML_BYTES), yaml.BaseLoader)
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise InputError(f"{path}, line {line}: it holds a control character.") from None
        except (yaml.YAMLError, RecursionError) as error:
            cause = " ".join(str(error).replace('in "<unicode string>",', "on").split())
            raise InputError(f"{path} is not valid YAML: {cause}") from None
        if node is None:
            raise InputError(f"{path} is empty.")
        return cls(path, "", node)

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.node.start_mark.line + 1}: {self.key or 'the file'}"

    @property
    def is_text(self) -> bool:
        return isinstance(self.node, yaml.ScalarNode)

    @property
    def text(self) -> str:
        if not self.is_text:
            raise InputError(f"{self.place} must be a single value. If it is, put it in quotes.")
        return str(self.node.value).strip()

    @property
    def name(self) -> str:
        name = " ".join(self.text.split())
        if not (name.isprintable() and 0 < len(name) <= LONGEST_NAME):
            raise InputError(f"{self.place} must be 1 to {LONGEST_NAME} printable characters.")
        return name

    @property
    def flag(self) -> bool:
        if (word := self.text.lower()) not in ("true", "yes", "false", "no"):
            raise InputError(f"{self.place} must be true or false.")
        return word in ("true", "yes")

    def number(self, measure: Measure) -> float:
        return measure.read(self.text, self.place)

    def listed(self, most: int) -> list[Entry]:
        if self.is_text and self.text in ("", "none", "null"):
            return []
        if not isinstance(self.node, yaml.SequenceNode):
            raise InputError(f"{self.place} must be a list, with a dash before each item.")
        if len(nodes := self.node.value) > most:
            raise InputError(f"{self.place} has {len(nodes):,} items; the limit is {most:,}.")
        return [Entry(self.path, f"{self.key}[{i}]", node) for i, node in enumerate(nodes)]

    def keyed(self, known: Sequence[str], required: Sequence[str] = ()) -> dict[str, Entry]:
        if not isinstance(self.node, yaml.MappingNode):
            raise InputError(f"{self.place} must hold `key: value` pairs, such as {known[0]}.")
        found: dict[str, Entry] = {}
        for node, value in self.node.value:
            key = (label := Entry(self.path, self.key, node)).text.lower()
            if key[:1].isdigit():
                raise InputError(f"{label.place} has a comma in a number. Leave the comma out.")
            if key not in known:
                raise InputError(f"{label.place} has an {unknown('key', key[:80], list(known))}")
            if key in found:
                raise InputError(f"{label.place} has {key} twice.")
            found[key] = Entry(self.path, f"{self.key}.{key}".lstrip("."), value)
        if missing := [key for key in required if key not in found]:
            raise InputError(f"{self.place} lacks {', '.join(missing)}.")
        return found
