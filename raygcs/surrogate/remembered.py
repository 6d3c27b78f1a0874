"""Features that this process has computed: the last case's, and those that it trains on."""

import numpy as np
from cachetools import Cache, RRCache

from raygcs.data.writer import inputs_digest
from raygcs.features.case_features import Features, case_features
from raygcs.schema.case import Case

MAX_BYTES = 2 * 2**30

_latest: Cache[object, Features] = Cache(1)
_kept: Cache[object, Features] = RRCache(MAX_BYTES, getsizeof=lambda found: found.nbytes)


def features_of(case: Case, days: np.ndarray, keep: bool) -> Features:
    key = inputs_digest(case), case.grid, days.tobytes()
    found = _latest[key] = _kept.get(key) or _latest.get(key) or case_features(case, days)
    if keep and found.nbytes <= MAX_BYTES:
        _kept[key] = found
    return found
