"""Which split each case belongs to."""

from collections.abc import Sequence

import numpy as np

from raygcs.schema.variables import Split

HELD_OUT: tuple[Split, ...] = ("validation", "test", "calibration")  # most needed first
HELD_OUT_SHARE = 0.1


def complete_splits(given: Sequence[Split], seed: int) -> list[Split]:
    """Unless there are calibration cases, fill each empty split with a tenth of all cases.

    They come out of train alone, which keeps at least one.
    """
    splits = list(given)
    if "calibration" in splits:
        return splits
    spare = np.random.default_rng(seed).permutation(np.flatnonzero(np.array(splits) == "train"))
    count = max(1, min(round(HELD_OUT_SHARE * len(splits)), len(spare) // 5))
    spare = spare[1:]
    for name in (name for name in HELD_OUT if name not in given):
        for index in spare[:count]:
            splits[index] = name
        spare = spare[count:]
    return splits
