"""What an INPUT argument names: the cases of a dataset or of an array file, or a site."""

import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from raygcs.data.array_file import ArrayFile
from raygcs.data.dataset import Dataset, open_dataset
from raygcs.errors import InputError
from raygcs.files import local_path
from raygcs.schema.case import Case
from raygcs.schema.variables import Split

if TYPE_CHECKING:
    from raygcs.site.description import Site
    from raygcs.site.fitting import MedianCase
    from raygcs.surrogate.surrogate import Surrogate

NAMED = 5  # cases, in a warning


class CaseInput:
    def __init__(
        self, location: str | Path | None, split: Split | None, truth: Sequence[str] = ()
    ) -> None:
        """Of a dataset's outputs, it reads those in `truth`."""
        self._place = location or "the bundled sample"
        self.cases: Dataset | ArrayFile | MedianCase
        self._site: Site | None = None
        self.dataset: Dataset | None = None
        self.outside: dict[int, str] = {}  # the cases that training did not cover, and why
        if location is None or not local_path(location).is_file():
            data = open_dataset(location).split(split)
            self.cases = self.dataset = data.with_outputs([k for k in truth if k in data.variables])
        elif split:
            raise InputError(
                f"--split needs a dataset. Leave it out, or `raygcs import {location}`."
            )
        elif local_path(location).suffix.lower() in (".yaml", ".yml"):
            from raygcs.site.site_file import read_site

            self._site = read_site(location)
        else:
            self.cases = ArrayFile(local_path(location))
        self.splits = self.dataset.splits if self.dataset else None

    def require_fit(self, surrogate: Surrogate) -> None:
        """A site has no case until it has a surrogate's grid."""
        if self._site:
            from raygcs.site.fitting import MedianCase

            self.cases = MedianCase(self._site, surrogate)
        surrogate.require_fit(self.cases.grid, self.cases.variables, self._place)

    def checked(self, surrogate: Surrogate) -> Iterator[Case]:
        for position, case in enumerate(self.cases):
            if beyond := surrogate.outside(case):
                self.outside[position] = ". ".join(beyond)
            yield case

    def warn_of_outside(self) -> None:
        if self.outside:
            named = [f"Case {i}: {why}." for i, why in self.outside.items()][:NAMED]
            count = f"{len(self.outside):,} of {len(self.cases):,} cases are outside training."
            warnings.warn("\n  ".join([count, *named]), stacklevel=3)
