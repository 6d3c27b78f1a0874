"""The files of one run, and their arrays by keyword."""

import glob
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import resfo

from raygcs.errors import InputError

Arrays = dict[str, np.ndarray]
RESULTS = (".EGRID", ".INIT", ".UNRST", ".SMSPEC", ".UNSMRY")
HOW_TO_GET = {
    ".INIT": "Put INIT in the deck's GRID section",
    ".UNRST": "Put RPTRST with BASIC=2 in the deck's SOLUTION section",
    ".SMSPEC": "Give the deck a SUMMARY section",
}


@dataclass(frozen=True)
class RunFiles:
    base: Path  # without a suffix
    paths: tuple[Path, ...]  # all that have that base

    @classmethod
    def beside(cls, path: Path) -> RunFiles:
        alike = path.parent.glob(f"{glob.escape(path.stem)}.*")
        return cls(path.with_suffix(""), tuple(sorted(p for p in alike if p.stem == path.stem)))

    def __str__(self) -> str:
        return str(self.base)

    def find(self, suffix: str) -> list[Path]:
        """The file, in either case. A deck without UNIFOUT gets one for each step instead."""
        by_step = {".UNRST": r"\.X\d{4}", ".UNSMRY": r"\.S\d{4}"}.get(suffix, re.escape(suffix))
        whole = [path for path in self.paths if path.suffix.upper() == suffix]
        return whole[:1] or [p for p in self.paths if re.fullmatch(by_step, p.suffix.upper())]

    def require(self, suffix: str) -> list[Path]:
        if not (paths := self.find(suffix)):
            cure = HOW_TO_GET.get(suffix, "Let the run finish")
            raise InputError(f"{self.base}{suffix} is missing. {cure}, or leave this run out.")
        return paths

    def arrays(
        self, suffix: str, needed: Collection[str], optional: Collection[str] = ()
    ) -> Arrays:
        """The first of each keyword, which is the global grid's."""
        path, found = self.require(suffix)[0], Arrays()
        for keyword, array in _entries(path, {*needed, *optional}):
            found.setdefault(keyword, array)
        require_keywords(found, needed, path)
        return found

    def reports(self, keywords: Collection[str]) -> Iterator[Arrays]:
        """One restart step at a time, with `DAY` and `INTEHEAD` too."""
        paths, wanted = self.require(".UNRST"), {*keywords, "INTEHEAD", "DOUBHEAD", "ENDSOL"}
        steps = chain.from_iterable(_steps(path, wanted) for path in paths)
        for number, (path, step) in enumerate(steps):
            if not step.keys() >= {"INTEHEAD", "DOUBHEAD", "ENDSOL"}:
                raise _damaged(path, f"report {number} is not whole")
            yield step | {"DAY": step["DOUBHEAD"][0]}

    def summary(self) -> Arrays:
        """Each vector at every time step: `TIME`, `FGIT`, `WBHP:NAME` and so on."""
        index = self.arrays(".SMSPEC", ["KEYWORDS"], ["WGNAMES", "NAMES"])
        keywords = texts(index["KEYWORDS"])
        owners = texts(index.get("WGNAMES", index.get("NAMES", np.full(len(keywords), ""))))
        paths = self.require(".UNSMRY")
        rows = [row for path in paths for _, row in _entries(path, {"PARAMS"})]
        if "TIME" not in keywords or {len(row) for row in rows} != {len(keywords)}:
            raise _damaged(paths[-1], "its values are not those that the .SMSPEC file lists")
        return {
            f"{keyword}:{owner}" if keyword.startswith("W") else keyword: column
            for keyword, owner, column in zip(
                keywords, owners, np.array(rows, float).T, strict=True
            )
        }


def require_keywords(found: Arrays, needed: Collection[str], place: object) -> None:
    if missing := [keyword for keyword in needed if keyword not in found]:
        raise InputError(
            f"{place} lacks {', '.join(missing)}: it is truncated, or the deck did not ask for it."
        )


def texts(array: np.ndarray) -> list[str]:
    return [text.strip() for text in np.char.decode(array.astype(bytes), "latin-1").tolist()]


def _steps(path: Path, keywords: Collection[str]) -> Iterator[tuple[Path, Arrays]]:
    step = Arrays()
    for keyword, array in _entries(path, {*keywords, "SEQNUM"}):
        if keyword == "SEQNUM" and step:
            yield path, step
            step = Arrays()
        step.setdefault(keyword, array)
    yield path, step


def _entries(path: Path, keywords: Collection[str]) -> Iterator[tuple[str, np.ndarray]]:
    try:
        with path.open("rb") as file:
            entry = None
            for entry in resfo.lazy_read(file, resfo.Format.UNFORMATTED):
                if (keyword := entry.read_keyword().strip()) in keywords:
                    yield keyword, np.asarray(entry.read_array())
            if entry:
                entry.read_array()  # skipping an array does not notice that the file ends in it
    except (resfo.ResfoParsingError, OSError, UnicodeDecodeError) as error:
        raise _damaged(path, str(error)) from None


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(f"{path} is truncated or damaged: {cause}. Copy it again, or rerun it.")
