"""`raygcs evaluate`"""

from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.data.dataset import open_dataset
from raygcs.schema.variables import Split
from raygcs.workflows.locations import load


def evaluate(
    model: str | Path, *, data: str | Path | None = None, split: Split = "test"
) -> dict[str, Any]:
    """Score a surrogate against simulated cases, in physical units.

    Example: `raygcs evaluate models:/ufno@champion --split test`

    Args:
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        data: The dataset. Left out, the bundled sample.
        split: The cases to score.
    """
    cases = open_dataset(data).split(split)
    from raygcs.evaluation.further import full_score

    surrogate = load(model)
    surrogate.require_fit(cases.grid, cases.variables, cases.folder)
    cases.with_outputs(surrogate.config.targets)  # refuses if it lacks one
    scores = full_score(surrogate, progress.counted("Scoring", cases, len(cases)))
    return {"data": str(cases.folder), "cases": len(cases), "scores": {split: scores}}
