"""A command's result for a reader, ending with the command to type next."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from raygcs.data.dataset import SAMPLE
from raygcs.schema.variables import DERIVED, TARGETS, VARIABLES

SHOWN = {
    "tune": ("name", "trials", "outcomes", "best", "samples", "model", "model_uri", "champion"),
    "train": ("model", "network", "parameters", "calibration_cases", "run_id"),
    "calibrate": ("model", "calibration_cases"),
    "predict": ("file", "cases"),
    "uq": ("file", "cases", "method", "samples", "level", "intervals", "run_id"),
    "compare_uq": ("report", "run_id"),
    "transfer_study": ("report", "run_id"),
    "compare": ("report", "runs", "pilots", "failed"),
    "assess": ("report", "run_id"),
    "ui": ("url",),
}
NEXT = {
    "simulate": ["tune ufno --data {data}"],
    "import_data": ["tune ufno --data {data}"],
    "train": ["evaluate {model} --data {data}", "ui"],
    "compare": ["ui"],
    "uq": ["ui"],
    "tune": ["ui", "predict {model_uri} {data} --split test --out fields.nc"],
}


def print_summary(command: str, result: dict[str, Any]) -> None:
    console = Console(markup=False, highlight=False, emoji=False)
    if command == "assess":
        _print_assessment(console, result)
    keys = [key for key in SHOWN.get(command, result) if key != "scores" and result[key] != {}]
    width = max(map(len, keys)) + 2
    for key in keys:
        for line, text in enumerate(_lines(result[key])):
            console.out(f"{'' if line else key.replace('_', ' '):<{width}}{text}")
    if "champion_reason" in result:
        console.out(f"{'':<{width}}({result['champion_reason']})")
    for advice in result.get("recommendations", {}).values():
        console.print(f"\n{advice['statement']}")
        console.out(advice["surrogate"])
    if result.get("scores"):
        console.print(_score_table(result["scores"]))
        for split, scores in result["scores"].items():
            for key in (key for key in scores if key.startswith("mass_error")):
                console.out(f"{key.replace('_', ' ')} on {split}: {scores[key]:.2%}")
    if result.get("interval_scores"):
        console.print(_interval_table(result["interval_scores"]))
    quoted = {key: shlex.quote(str(value)) for key, value in result.items()}
    for line, template in enumerate(NEXT.get(command, [])):
        if result.get("data") == str(SAMPLE):  # the default, and in a job's copy soon deleted
            template = re.sub(r"( --data)? \{data\}", "", template)
        console.out(f"{'' if line else 'Next:':<6}{_program()} {template.format(**quoted)}")


def _print_assessment(console: Console, result: dict[str, Any]) -> None:
    from raygcs.report.assessment_words import ANSWER_LABELS, RISK_LABELS, chance, verdict

    console.print(f"{result['site']}\n{verdict(result)}")
    table = Table("", "P10 (low)", "P50", "P90", box=box.SIMPLE_HEAD)
    for name in result["without_surrogate_error"]:
        values = (f"{float(f'{value:.3g}'):,g}" for value in result[name].values())
        table.add_row(ANSWER_LABELS[name], *values)
    console.print(table)
    for name, risk in result["risks"].items():
        console.out(f"{RISK_LABELS[name]:<19}{chance(risk)}")
    console.out()


def _lines(value: Any) -> list[str]:
    if isinstance(value, dict):
        if all(type(count) is int for count in value.values()):
            return [", ".join(f"{count:,} {name}" for name, count in value.items())]
        return [f"{name} = {_lines(item)[0]}" for name, item in value.items()]
    if isinstance(value, list):
        return [
            (" × " if value and isinstance(value[0], int) else ", ").join(map(str, value)) or "none"
        ]
    if isinstance(value, bool):
        return ["yes" if value else "no"]
    if isinstance(value, int | float):
        return [f"{value:,}" if isinstance(value, int) else f"{value:.3g}"]
    return [str(value)]


def _score_table(scores: dict[str, dict[str, float]]) -> Table:
    table = Table("field", "split", "relative L2", "RMSE", "R²", box=box.SIMPLE_HEAD)
    for name in TARGETS:
        unit = VARIABLES[name].unit.removeprefix("1")
        for split, of in scores.items():
            if f"{name}_r2" in of:
                relative, rmse, r2 = (of[f"{name}_{key}"] for key in ("relative_l2", "rmse", "r2"))
                table.add_row(name, split, f"{relative:.3f}", f"{rmse:.3g} {unit}", f"{r2:.3f}")
    return table


def _interval_table(scores: dict[str, dict[str, float]]) -> Table:
    table = Table("of", "coverage", "worst tenth", "width", "CRPS", box=box.SIMPLE_HEAD)
    for subject, of in scores.items():
        unit = (VARIABLES | DERIVED)[subject.removesuffix("_plume")].unit.removeprefix("1")
        shares = (f"{of[key]:.1%}" for key in ("picp", "picp_worst_tenth"))
        table.add_row(subject, *shares, *(f"{of[key]:.3g} {unit}" for key in ("mpiw", "crps")))
    return table


def _program() -> str:
    """After `make tune` the environment is not activated, and plain `raygcs` would not be found."""
    script = Path(sys.executable).with_name("raygcs")
    if shutil.which("raygcs") == str(script) or not script.exists():
        return "raygcs"
    return shlex.quote(min(str(script), os.path.join(".", os.path.relpath(script)), key=len))  # noqa: PTH118
