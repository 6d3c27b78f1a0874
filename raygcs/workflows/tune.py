"""`raygcs tune`"""

import re
import secrets
import time
from pathlib import Path
from typing import Any

from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError, require_range, require_share
from raygcs.schema.variables import Target
from raygcs.training.config import flag_values, layered_values, parse_assignments
from raygcs.training.space import MAX_FOLDS, read_space, space_path
from raygcs.uncertainty import MAX_SAMPLES

MAX_TRIALS = 10_000


def tune(
    space: str | Path,
    *,
    data: str | Path | None = None,
    trials: int = 50,
    name: str | None = None,
    folds: int | None = None,
    target: Target | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    minutes: float | None = None,
    set: list[str] | None = None,
    samples: int = 1000,
    register_as: str | None = None,
    workers: int = 1,
    cpus_per_trial: float = 1,
    gpus_per_trial: float | None = None,
) -> dict[str, Any]:
    """Search for the best settings, train the winner, test it, sample it and register it.

    Example: `raygcs tune ufno --data runs/radial --trials 50 --name first`

    Args:
        space: A YAML search space, or the name of one that ships, such as ufno.
        data: The dataset. Left out, the bundled sample.
        trials: Trials in all, counting those of earlier runs under this name.
        name: The same name again resumes the search. Left out, a new one.
        folds: Score each trial by cross-validation on this many. Left out, as the space says.
        target: The field to predict. Left out, both.
        seed: For the search, the training and the samples.
        epochs: The winner's budget, in place of the space's.
        minutes: The winner's budget as wall-clock time.
        set: KEY=VALUE fixes a config key in every trial. May be repeated.
        samples: Samples of the winner for each pictured test case.
        register_as: The name in MLflow's registry. Left out, the network's.
        workers: Data-parallel workers for the winner's training.
        cpus_per_trial: CPUs that each trial holds.
        gpus_per_trial: GPUs that each trial holds; may be a fraction. Left out, one if any exist.
    """
    require_range("--trials", trials, 1, MAX_TRIALS)
    require_range("--samples", samples, 2, MAX_SAMPLES)
    require_share(cpus_per_trial, gpus_per_trial)
    if folds is not None:
        require_range("--folds", folds, 1, MAX_FOLDS)
    for option, text in (("--name", name), ("--register-as", register_as)):
        if text is not None and not re.fullmatch(r"\w[\w.-]{0,99}", text):
            raise InputError(f"{option} is {text!r}; use up to 100 letters, digits, '.', '_', '-'.")
    overrides = layered_values(
        ("options", flag_values(target, seed=seed, epochs=epochs, minutes=minutes)),
        ("--set", parse_assignments(set or [])),
    )
    plan = read_space(space_path(space), overrides, folds)
    plan.final_config({"batch_size": plan.least("batch_size")}).require_workers(workers)
    if not plan.final_config({key: plan.least(key) for key in ("dropout", "bayes")}).is_random:
        raise InputError(f"{space}: dropout must stay above 0, or the winner cannot be sampled.")
    dataset = open_dataset(data)
    test = dataset.split("test")
    name = name or f"{plan.config.model}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"

    from raygcs.training.study import open_study
    from raygcs.training.task import Task

    with open_study(name, plan, dataset.manifest.fingerprint) as study:
        if study.state.result and len(study.state.trials) >= trials:
            return study.state.result
        task = Task.prepare(plan.config, dataset)
        if plan.folds > 1:
            task.require_folds(plan.folds)

        from raygcs.cluster.resources import one_device, worker_share
        from raygcs.cluster.session import connected
        from raygcs.tracking.registry import log_model, register
        from raygcs.workflows import tune_stages as stages

        with connected():
            share = one_device(cpus_per_trial, gpus_per_trial)
            worker_share(workers)
            with stages.parent_run(study, plan, dataset, trials).running() as run:
                searched = stages.run_trials(run, study, plan, task, trials, share)
                surrogate, folder = stages.train_winner(run, study, plan, task, dataset, workers)
                stages.sample_winner(run, surrogate, test, samples, plan.config.seed)
                log_model(run, folder)
                entry = register(run, register_as or surrogate.config.model, surrogate.card)
        result = searched | {
            "name": name,
            "run_id": run.id,
            "data": str(dataset.folder),
            "samples": samples,
            "model": str(folder),
            "model_uri": entry.uri,
            "champion": entry.champion,
            "champion_reason": entry.reason,
            "scores": surrogate.card.scores,
        }
        study.update(result=result)
    return result
