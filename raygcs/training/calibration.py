"""Give a trained surrogate its predicted variance and its conformal multipliers."""

import warnings
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from raygcs import progress
from raygcs.data.dataset import Dataset
from raygcs.schema.variables import FIELDS
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.sampling import Runner, least_samples, run_here
from raygcs.surrogate.spreads import Spreads, spreads_of
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.fit_variance import examples, fit_variance
from raygcs.uncertainty import LEVEL
from raygcs.uncertainty.conformal import Tally, cases_needed

MOST_CASES = 1000  # for each step; more would change little


def calibration_cases(
    surrogate: Surrogate, data: Dataset, unseen: bool = False
) -> tuple[Dataset, Dataset]:
    """Those for the variance, and those for the multipliers.

    If the surrogate has seen none of `data`, its training split is shared between the two.
    """
    data.with_outputs([name for name in FIELDS if name in surrogate.card.outputs])  # or refuses
    # Even a surrogate of pressure alone needs to know where the plume was.
    data = data.with_outputs([name for name in FIELDS if name in data.variables])
    train, validation, calibration = (
        np.flatnonzero(np.array(data.splits) == name)
        for name in ("train", "validation", "calibration")
    )
    # The first half: an adaptive design's last runs do not follow the prior.
    spare, rest = np.split(train, [len(train) // 2 * unseen])
    seen, held_out = np.append(validation, rest), np.append(calibration, spare)
    return data.subset(np.sort(seen[:MOST_CASES])), data.subset(np.sort(held_out[:MOST_CASES]))


def calibrate(
    surrogate: Surrogate, seen: Dataset | None, held_out: Dataset | None, run: Runner = run_here
) -> Calibration:
    """The variance from `seen`, and the multipliers from `held_out`, which shaped nothing else."""
    calibration = Calibration()
    if seen:
        found = run(surrogate, ((case, [examples]) for case in seen))
        counted = progress.counted("Measuring errors", found, len(seen))
        calibration = Calibration(fit_variance(counted))
    if held_out is None:
        return calibration
    if len(held_out) < cases_needed(LEVEL):
        warnings.warn(
            f"{held_out.folder} has {len(held_out)} calibration cases, and {LEVEL:.0%} intervals "
            f"need {cases_needed(LEVEL)}. They will be marked as uncalibrated. Add more cases.",
            stacklevel=2,
        )
    spreads = spreads_of(surrogate, held_out, least_samples(surrogate), 0, run, calibration)
    tallies = _tallies(progress.counted("Calibrating", spreads, len(held_out)))
    counts = (int(tally.cases.min(initial=len(held_out))) for tally in tallies.values())
    return replace(
        calibration,
        multipliers={name: tally.multipliers() for name, tally in tallies.items()},
        cases=min(counts, default=0),
    )


def _tallies(cases: Iterable[Spreads]) -> dict[str, Tally]:
    tallies: dict[str, Tally] = {}
    for spreads in cases:
        for name, groups in spreads.needed().items():
            tallies.setdefault(name, Tally(len(groups))).add(groups)
    return tallies
