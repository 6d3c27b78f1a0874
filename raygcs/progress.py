"""How long work tells whoever is watching. Silent unless a display is installed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar

Update = Callable[[float, str], None]  # how much is done, and a remark
Display = Callable[[str, float], AbstractContextManager[Update]]  # a title and a total

_display: ContextVar[Display] = ContextVar(
    "display", default=lambda title, total: nullcontext(lambda done, remark: None)
)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)


def stage(title: str, total: float) -> AbstractContextManager[Update]:
    return _display.get()(title, total)


def counted[Item](title: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    with stage(title, total) as update:
        for done, item in enumerate(items, 1):
            yield item
            update(done, "")
