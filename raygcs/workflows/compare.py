"""`raygcs compare`"""

from pathlib import Path
from typing import Any

from raygcs.comparison.plan import Gradient, Plan, Terms
from raygcs.data.dataset import open_dataset
from raygcs.errors import require_range, require_share
from raygcs.nn.models import MODELS, Model, network_class
from raygcs.schema.variables import TARGETS, Target
from raygcs.training.config import BUDGETS, Preset, flag_values, layered_values, parse_assignments

LAMBDAS, LEARNING_RATES = (0.01, 0.1, 1.0), (1e-3, 4e-3, 1.6e-2)
DEFAULT_MINUTES, MAX_PICTURED, WIDENINGS = 1.0, 10, 2


def compare(
    *,
    out: str | Path,
    data: str | Path | None = None,
    models: list[Model] | None = None,
    target: Target | None = None,
    preset: Preset | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    seeds: int = 3,
    sweep: list[Model] | None = None,
    sweep_seeds: int = 1,
    lambdas: list[float] | None = None,
    gradients: list[Gradient] | None = None,
    learning_rates: list[float] | None = None,
    cases: list[int] | None = None,
    set: list[str] | None = None,
    cpus_per_trial: float = 1,
    gpus_per_trial: float | None = None,
) -> dict[str, Any]:
    """Train models side by side, and report which to use for each field. Repeat it to resume.

    Example: `raygcs compare --models fno ufno unet --minutes 2 --sweep fno --out runs/study`

    Args:
        out: The folder for the report, its tables and the surrogates.
        data: The dataset. Left out, the bundled sample.
        models: Left out, all but mlp and dim_adaptive; with --preset, the published five.
        target: Left out, each field that the dataset has, with networks of its own.
        preset: The published sizes and training recipe.
        epochs: Each run's budget.
        minutes: Each run's budget as equal time. With no budget and no preset, 1.
        seeds: Runs of each model.
        sweep: The models that also try other losses. Left out, all.
        sweep_seeds: Runs of each of those losses; 0 for no sweep.
        lambdas: The sweep's weights of the gradient terms. Left out, 0.01 0.1 1.
        gradients: The sweep's gradient terms. Left out, both radial only and full.
        learning_rates: Each model gets the best of these in short pilot runs. Left out,
            0.001 0.004 0.016 and on past an end that wins, unless --preset or --set gives the rate.
        cases: The test cases to picture, counted from 0. Left out, two thick ones.
        set: KEY=VALUE fixes a config key in every run. May be repeated.
        cpus_per_trial: CPUs that each run holds.
        gpus_per_trial: GPUs that each run holds. Left out, one if any exist.
    """
    require_share(cpus_per_trial, gpus_per_trial)
    settings = layered_values(
        ("options", flag_values(None, epochs=epochs, minutes=minutes)),
        ("--set", parse_assignments(set or [])),
    )
    if not preset and not any(settings.get(name) for name in BUDGETS):
        settings["minutes"] = DEFAULT_MINUTES
    rates = learning_rates or (() if preset or "learning_rate" in settings else LEARNING_RATES)
    widenings = WIDENINGS if rates and not learning_rates else 0
    pilots = {"learning_rates": rates, "widenings": widenings}
    terms = Terms.parse({"preset": preset, "settings": settings} | pilots, "compare")

    dataset = open_dataset(data)
    held = [name for name in TARGETS if name in dataset.variables] or TARGETS
    models = models or [
        name
        for name in MODELS
        if not network_class(name).NEEDS and (not preset or network_class(name).PAPER)
    ]
    chosen = {
        "models": models,
        "targets": [target] if target else held,
        "sweep": sweep or models,
        "lambdas": lambdas or LAMBDAS,
        "gradients": gradients or ("radial", "full"),
    }
    plan = Plan.parse(
        {"terms": terms, "seeds": seeds, "sweep_seeds": sweep_seeds} | chosen, "compare"
    )
    test = dataset.split("test").with_outputs(plan.targets)
    require_range("the number of --cases", len(cases or ()), 0, MAX_PICTURED)
    for position in cases or ():
        require_range("--cases", position, 0, len(test) - 1)

    from raygcs.comparison.ledger import open_ledger

    with open_ledger(out, terms, dataset.manifest.fingerprint) as ledger:
        from raygcs.workflows.compare_stages import run_comparison

        return run_comparison(plan, ledger, dataset, cases, cpus_per_trial, gpus_per_trial)
