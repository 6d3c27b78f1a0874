"""A CSV file as a spreadsheet saves it, with a unit in each heading or in each cell."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from raygcs.errors import InputError
from raygcs.files import read_text
from raygcs.site.units import Measure

MAX_BYTES = 50_000_000
HEADING = re.compile(r"([^(\[]*)[(\[](.*)[)\]]")
MISSING = re.compile(r"|-|nan|#?n/?a|null|-9999?([.,](25)?0*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Cell:
    text: str
    unit: str
    place: str
    decimal: str = "."  # its mark

    def number(self, measure: Measure) -> float:
        return measure.read(self.text.replace(self.decimal, "."), self.place, self.unit)


class Sheet:
    """Columns are named in lower case, with _ for a space."""

    def __init__(self, path: Path) -> None:
        text = read_text(path, MAX_BYTES)
        first = next((line for line in text.splitlines() if _is_content(line)), "")
        self.path, separator = path, max(",;\t", key=first.count)
        self._reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        self._decimal = "," if separator == ";" else "."
        self._lines = self._filled()
        cells = next((cells for cells in self._lines if _is_content("".join(cells))), [])
        headings = [HEADING.fullmatch(cell) or ("", cell, "") for cell in cells]
        self.heading = self.line
        self._names = ["_".join(each[1].lower().split()) for each in headings]
        self._units = [each[2].strip() for each in headings]
        self.columns = list(filter(None, self._names))
        for name in (name for name, count in Counter(self.columns).items() if count > 1):
            raise InputError(f"{self.heading}: two columns are named {name}.")

    @property
    def line(self) -> str:
        return f"{self.path}, line {max(self._reader.line_num, 1)}"

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Each one's cells that hold a value."""
        for cells in self._lines:
            names = self._names + [""] * len(cells)
            if any(text and not name for text, name in zip(cells, names, strict=False)):
                raise InputError(
                    f"{self.line}: a value has no heading. If a number holds a comma, use a point."
                )
            yield {
                name: Cell(text, unit, f"{self.line}: {name}", self._decimal)
                for name, unit, text in zip(self._names, self._units, cells, strict=False)
                if not MISSING.fullmatch(text)
            }

    def _filled(self) -> Iterator[list[str]]:
        try:
            for cells in self._reader:
                if any(stripped := [cell.strip() for cell in cells]):
                    yield stripped
        except csv.Error as error:
            raise InputError(f"{self.line}: {error}. Check its quotes.") from None


def _is_content(line: str) -> bool:
    """Above the headings, a line may be a comment or Excel's hint of the separator."""
    return bool(line.strip()) and not line.lstrip().startswith(("#", "sep="))


def read_date(text: str, place: str) -> datetime:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=None)
    except ValueError:
        raise InputError(f"{place} is {text[:80]!r}; write a date as 2030-12-31.") from None
