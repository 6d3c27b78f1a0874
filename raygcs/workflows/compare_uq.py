"""`raygcs compare-uq`"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError, require_range
from raygcs.files import output_path
from raygcs.nn.models import Model
from raygcs.schema.variables import TARGETS
from raygcs.training.config import BUDGETS, flag_values, layered, layered_values, parse_assignments
from raygcs.uncertainty import CALIBRATION_SAMPLES, LEVEL, MAX_SAMPLES, require_request
from raygcs.uncertainty.conformal import cases_needed

DEFAULT_MINUTES, MAX_UNFAMILIAR, LEAST_TEST = 2.0, 10_000, 3
VARIED = ("targets", "ensemble", "bayes", "calibrate", "variance")


def compare_uq(
    *,
    out: str | Path,
    data: list[str] | None = None,
    model: Model = "plumenet",
    epochs: int | None = None,
    minutes: float | None = None,
    members: int = 5,
    samples: int = 100,
    level: float = LEVEL,
    unfamiliar_cases: int = 20,
    set: list[str] | None = None,
) -> dict[str, Any]:
    """Set the methods for uncertainty side by side, in a report. Repeat it to resume.

    Example: `raygcs compare-uq --data runs/section runs/box --out runs/uq-study`

    Args:
        out: The folder for the report, its tables and the surrogates.
        data: One dataset or more, each with its own tables. Left out, the bundled sample.
        model: The network.
        epochs: Each network's budget.
        minutes: Each network's budget as time. With no budget, 2.
        members: Of the ensemble.
        samples: For each case that is scored.
        level: How often an interval should hold the truth.
        unfamiliar_cases: Flow runs of each unfamiliar prior, for sections and boxes.
        set: KEY=VALUE fixes a config key in every network. May be repeated.
    """
    require_request(samples, level, 0)
    require_range("--samples", samples, CALIBRATION_SAMPLES, MAX_SAMPLES)
    require_range("--members", members, 2, 64)
    require_range("--unfamiliar-cases", unfamiliar_cases, 0, MAX_UNFAMILIAR)
    settings = layered_values(
        ("options", flag_values(None, model=model, epochs=epochs, minutes=minutes)),
        ("--set", parse_assignments(set or [])),
    )
    if not any(settings.get(name) for name in BUDGETS):
        settings["minutes"] = DEFAULT_MINUTES
    for key in (key for key in VARIED if key in settings):
        raise InputError(f"--set cannot fix {key}, which the comparison chooses itself.")
    if not layered(("--set", settings)).dropout:
        raise InputError("--set dropout=0 leaves MC dropout nothing to sample. Give more.")
    folders: list[Any] = [data] if isinstance(data, str | Path) else data or [None]
    datasets = [open_dataset(folder) for folder in folders]
    for dataset in datasets:
        dataset.with_outputs(TARGETS)  # refuses if it lacks one
        for split, needed in (("calibration", cases_needed(level)), ("test", LEAST_TEST)):
            if (held := len(dataset.split(split))) < needed:
                raise InputError(
                    f"{dataset.folder} has {held} {split} cases, and a comparison at a level of "
                    f"{level:g} needs {needed:,}. Simulate more, or lower --level."
                )
    if not find_spec("chaospy"):
        raise InputError("The classical baselines need chaospy: pip install '.[baselines]'.")

    from raygcs.comparison.uq_methods import Terms
    from raygcs.workflows.compare_uq_stages import run_studies

    terms = Terms(
        settings=settings,
        members=members,
        samples=samples,
        level=level,
        unfamiliar_cases=unfamiliar_cases,
        data_fingerprints=tuple(dataset.manifest.fingerprint for dataset in datasets),
    )
    return run_studies(output_path(out), terms, datasets)
