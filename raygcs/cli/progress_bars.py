"""Progress as a bar on a terminal, and as occasional lines in a job's log."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
    TimeRemainingColumn,
)

from raygcs.progress import Display, Update

SECONDS_BETWEEN_LINES = 20


def display_on(console: Console) -> Display:
    return partial(_bar if console.is_terminal else _lines, console)


@contextmanager
def _bar(console: Console, title: str, total: float) -> Iterator[Update]:
    columns = [BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), TimeRemainingColumn()]
    remark = TextColumn("{task.fields[remark]}", markup=False)
    heading = TextColumn("{task.description:<10}", markup=False)
    with Progress(heading, *columns, remark, console=console, refresh_per_second=2) as bar:
        task = bar.add_task(title, total=total, remark="")
        yield lambda done, remark: bar.update(task, completed=done, remark=remark)


@contextmanager
def _lines(console: Console, title: str, total: float) -> Iterator[Update]:
    started = printed = time.monotonic()

    def update(done: float, remark: str) -> None:
        nonlocal printed
        now = time.monotonic()
        if done >= total or now - printed >= SECONDS_BETWEEN_LINES:
            printed = now
            console.out(f"{title} {done / total:.0%} after {now - started:.0f} s  {remark}".strip())

    yield update
