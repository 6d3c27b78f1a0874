"""The errors that raygcs raises on purpose."""

import difflib


class InputError(ValueError):
    """The input was refused. The message names the place, the cause and the cure."""


class RunError(RuntimeError):
    """Accepted work could not be finished. The message says why."""


class DivergedError(RunError):
    """Training produced numbers that are not finite."""


def unknown(kind: str, name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name, known, n=1)
    cure = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
    return f"unknown {kind} {name!r}. {cure}"


def require_range(option: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{option} is {value}; give a value from {low:,} to {high:,}.")


def require_share(cpus: float, gpus: float | None) -> None:
    require_range("--cpus-per-trial", cpus, 0.01, 4096)
    require_range("--gpus-per-trial", gpus or 0, 0, 1)
    if cpus > 1 and cpus % 1:
        raise InputError(f"--cpus-per-trial is {cpus}; above 1, give a whole number.")
