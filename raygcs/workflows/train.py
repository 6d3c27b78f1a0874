"""`raygcs train`"""

from pathlib import Path
from typing import Any

from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError
from raygcs.files import local_path, unused_folder
from raygcs.nn.models import MODELS, Model
from raygcs.records import read_yaml
from raygcs.schema.variables import Target
from raygcs.training.config import (
    WITH_SECTIONS,
    Layer,
    Preset,
    flag_values,
    layered,
    parse_assignments,
    with_preset,
)
from raygcs.workflows.locations import load, resolved


def train(
    *,
    out: str | Path,
    model: Model | None = None,
    data: str | Path | None = None,
    sections: str | Path | None = None,
    from_: str | Path | None = None,
    target: Target | None = None,
    preset: Preset | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    batch_size: int | None = None,
    workers: int = 1,
    config: str | Path | None = None,
    set: list[str] | None = None,
) -> dict[str, Any]:
    """Train one surrogate through Ray Train, and track it in MLflow.

    Example: `raygcs train --model ufno --minutes 2 --set dropout=0.1 --out runs/ufno`

    Args:
        model: The network. With --from it may be left out.
        out: The surrogate's folder, which must be new.
        data: The dataset. Left out, the bundled sample.
        sections: A dataset of sections to learn from too, if the data holds boxes.
        from_: A surrogate to go on training, with its settings at a quarter of its rate.
        target: The field to predict. Left out, both.
        preset: The published sizes and training recipe.
        seed: For the weights, the order of the cases and dropout.
        epochs: Passes over the training cases.
        minutes: A wall-clock budget in place of epochs.
        batch_size: Cases in a step, across all workers.
        workers: Data-parallel workers, each with a GPU if the cluster has any.
        config: A YAML file of config keys.
        set: KEY=VALUE for any config key. May be repeated.
    """
    flags = flag_values(
        target, model=model, seed=seed, epochs=epochs, minutes=minutes, batch_size=batch_size
    )
    layers: list[Layer] = [
        ("--sections", WITH_SECTIONS if sections else {}),
        (config or "", read_yaml(local_path(config)) if config else {}),
        ("options", flags),
        ("--set", parse_assignments(set or [])),
    ]
    if not from_ and not any("model" in values for _, values in layers):
        raise InputError(f"Give --model, which is one of {', '.join(MODELS)}; or give --from.")
    if from_ and preset:
        raise InputError("--from takes its settings from the surrogate. Leave --preset out.")
    folder, dataset, start = unused_folder(out), open_dataset(data), None
    if from_:
        from raygcs.training.continuing import inherited, start_from

        parent = load(from_)
        settings = layered((from_, inherited(parent.card, bool(dataset.sections))), *layers)
        start = start_from(parent, resolved(from_), settings, dataset)
    else:
        settings = with_preset(preset, *layers)
    settings.require_workers(workers)

    from raygcs.training.task import Task

    task = Task.prepare(settings, dataset, open_dataset(sections) if sections else None, start)

    from raygcs.cluster.resources import worker_share
    from raygcs.cluster.session import connected
    from raygcs.tracking.registry import log_model
    from raygcs.tracking.run import Run
    from raygcs.workflows.tracked_training import calibrate_saved, log_pictures, tracked_training

    with connected():
        worker_share(workers)
        with Run.create(folder.name, dataset).running() as run:
            if start:
                run.log_parent(start)
            surrogate = tracked_training(run, task, workers)
            surrogate.save(folder)
            calibrate_saved(surrogate, folder, settings, dataset)
            log_pictures(run, surrogate, task.validation, "validation")
            log_model(run, folder)
    return {
        "model": str(folder),
        "data": str(dataset.folder),
        "run_id": run.id,
    } | surrogate.describe()
