"""`raygcs transfer-study`"""

from pathlib import Path
from typing import Any

from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError, require_range, unknown
from raygcs.files import output_path
from raygcs.nn.models import Model
from raygcs.training.config import BUDGETS, flag_values, layered_values, parse_assignments

DEFAULT_MINUTES, MAX_SEEDS = 4.0, 20
MODELS, LEARNING_RATES = ("dim_adaptive", "plumenet"), (0.001, 0.003, 0.009)
GROWTH = 4  # from one count of boxes to the next


def transfer_study(
    *,
    data: str | Path,
    out: str | Path,
    sections: str | Path | None = None,
    models: list[Model] | None = None,
    strategies: list[str] | None = None,
    few: int = 40,
    counts: list[int] | None = None,
    seeds: int = 3,
    minutes: float | None = None,
    learning_rates: list[float] | None = None,
    set: list[str] | None = None,
) -> dict[str, Any]:
    """Measure what 2D runs add to a few 3D ones, in a report. Repeat it to resume.

    Example: `raygcs transfer-study --data runs/pairs --out runs/transfer`

    Args:
        data: A dataset from `raygcs simulate paired`.
        out: The folder for the report and its tables.
        sections: Other sections to learn from. Left out, those of all the training pairs.
        models: Left out, dim_adaptive and plumenet.
        strategies: Those to try beside the boxes alone. Left out, all.
        few: The number of boxes with which strategies are compared.
        counts: Other numbers of boxes, for the learning curves. Left out, a quarter of --few, four
            times it, and all.
        seeds: Runs of each kind.
        minutes: Each run's budget. With no budget, 4, which makes about four hours on two cores.
        learning_rates: For each strategy to choose from. Left out, 0.001, 0.003 and 0.009.
        set: KEY=VALUE fixes a config key in every run. Features are off unless it sets them.
    """
    from raygcs.comparison.transfer_plan import ALONE, STRATEGIES, VARIED, Plan, Terms, transfers

    settings = {"features": False, "keep_best": "rmse"} | layered_values(
        ("options", flag_values(None, minutes=minutes)), ("--set", parse_assignments(set or []))
    )
    if not any(settings.get(name) for name in BUDGETS):
        settings["minutes"] = DEFAULT_MINUTES
    for key in (key for key in VARIED if key in settings):
        raise InputError(f"--set cannot fix {key}, which the study chooses itself.")
    chosen = [name.replace("_", " ") for name in strategies or STRATEGIES]
    for name in (name for name in chosen if name not in STRATEGIES):
        raise InputError(unknown("strategy", name, list(STRATEGIES)))

    boxes = open_dataset(data)
    if not (twins := boxes.sections):
        raise InputError(
            f"{boxes.folder} has no section for each box. Make such pairs with "
            "`raygcs simulate paired --cases 400 --grid 5x16x16 --out DATA`."
        )
    boxes.split("test")  # refuses if it has none
    others, most = open_dataset(sections) if sections else None, len(boxes.split("train"))
    require_range("--seeds", seeds, 1, MAX_SEEDS)
    require_range("--few", few, 1, most)
    for count in counts or ():
        require_range("--counts", count, 1, most)
    counts = counts or [max(1, few // GROWTH), min(most, few * GROWTH), most]
    values = {
        "models": list(dict.fromkeys(models or MODELS)),
        "strategies": list(dict.fromkeys([ALONE, *chosen])),
        "counts": sorted({few, *counts}),
        "learning_rates": sorted({*(learning_rates or LEARNING_RATES)}),
    }
    plan = Plan.parse(values | {"few": few, "seeds": seeds}, "transfer-study")
    for model in (
        each for each in plan.models if not any(map(transfers, plan.strategies_of(each)))
    ):
        raise InputError(f"None of --strategies lets {model} learn from sections. Add fine-tuning.")
    fingerprints = (each.manifest.fingerprint for each in (boxes, others or twins))
    terms = Terms(settings=settings, data_fingerprints=tuple(fingerprints))

    from raygcs.workflows.transfer_stages import run_study

    return run_study(output_path(out), terms, plan, boxes, others)
