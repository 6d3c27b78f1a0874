"""`raygcs calibrate`"""

from pathlib import Path
from typing import Any

from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError
from raygcs.files import unused_folder
from raygcs.workflows.locations import load


def calibrate(
    model: str | Path, *, out: str | Path, data: str | Path | None = None, unseen: bool = False
) -> dict[str, Any]:
    """Copy a surrogate, with its intervals calibrated anew. `train` and `tune` do this themselves.

    Example: `raygcs calibrate runs/model --data runs/more --unseen --out runs/calibrated`

    Args:
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        out: The copy's folder, which must be new.
        data: The dataset. Left out, the bundled sample.
        unseen: The surrogate was trained on none of these cases, so half of the training split
            can calibrate too.
    """
    folder, dataset, surrogate = unused_folder(out), open_dataset(data), load(model)

    from raygcs.cluster.session import connected
    from raygcs.surrogate.bands import require_randomness
    from raygcs.surrogate.card import case_mark
    from raygcs.training.calibration import calibration_cases
    from raygcs.workflows.tracked_training import calibration_of

    require_randomness(surrogate)
    surrogate.require_own(dataset.grid, dataset.variables, dataset.folder)
    dataset.split("calibration")  # refuses if it has none
    seen, held_out = calibration_cases(surrogate, dataset, unseen)
    if not set(surrogate.card.trained_on).isdisjoint(map(case_mark, held_out.with_outputs([]))):
        cure = "Leave --unseen out" if unseen else "Give data that is split as in training, or new"
        raise InputError(
            f"The surrogate was trained on cases that {dataset.folder} would calibrate it on, "
            f"which would make its intervals too narrow. {cure}."
        )
    with connected():
        surrogate.calibration = calibration_of(surrogate, seen, held_out)
    surrogate.save(folder)
    return {"model": str(folder), "data": str(dataset.folder)} | surrogate.describe()
