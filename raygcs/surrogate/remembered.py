"""What this process has computed from cases: for the last one, and for those that it trains on."""

from collections.abc import Callable, Hashable
from typing import Any

from cachetools import Cache, RRCache

from raygcs.data.writer import inputs_digest
from raygcs.schema.case import Case

MAX_BYTES = 2 * 2**30


def _bytes(found: Any) -> int:
    return sum(map(_bytes, found.values())) if isinstance(found, dict) else found.nbytes


_latest: Cache[object, Any] = Cache(1)
_kept: Cache[object, Any] = RRCache(MAX_BYTES, getsizeof=_bytes)


def remembered[Found](
    compute: Callable[..., Found], case: Case, *more: Hashable, keep: bool = True
) -> Found:
    """`compute(case, *more)`, which gives an object with `nbytes` or a dict of arrays."""
    key = compute, inputs_digest(case), case.grid, more
    found = _latest[key] = _kept.get(key) or _latest.get(key) or compute(case, *more)
    if keep and _bytes(found) <= MAX_BYTES:
        _kept[key] = found
    return found
