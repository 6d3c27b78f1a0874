"""Keywords and their numbers, as a deck writes them."""

import numpy as np
from numpy.typing import ArrayLike

PER_LINE = 6  # a deck's lines may hold 132 characters


def keyword(name: str, *records: ArrayLike) -> str:
    return "\n".join([name, *map(record, records)])


def record(values: ArrayLike) -> str:
    words = [f"{value:.9g}" for value in np.ravel(values).tolist()]
    lines = (" ".join(words[i : i + PER_LINE]) for i in range(0, len(words), PER_LINE))
    return "\n".join(lines) + " /"
