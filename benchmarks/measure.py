"""Run a command in a process of its own, and print what was measured."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

import psutil


@dataclass(frozen=True)
class Measured:
    result: dict[str, Any]  # the JSON that the command printed
    seconds: float
    peak_gb: float  # resident memory summed over the process and all its children


def measure(module: str, *arguments: object) -> Measured:
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", module, *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.PIPE) as process:
        tree: list[psutil.Process] = []
        for tick in count():
            if process.poll() is not None:
                break
            with suppress(psutil.NoSuchProcess):
                if tick % 10 == 0:  # listing costs enough to slow what is measured
                    tree = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in tree))
            time.sleep(0.1)
        if process.returncode:
            sys.exit(f"{' '.join(command)} exited with status {process.returncode}")
        return Measured(json.load(process.stdout), time.perf_counter() - started, peak / 1e9)


def raygcs_command(*arguments: object) -> Measured:
    return measure("raygcs", *arguments, "--json")


def print_row(*cells: object, header: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
    if header:
        print_row(*["---"] * len(cells))
