"""A case's predictive distributions: of its fields and of its derived quantities."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice, tee
from typing import TYPE_CHECKING

import numpy as np

from raygcs.physics.plume import in_plume
from raygcs.schema.case import Case
from raygcs.schema.variables import TARGETS
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.gauges import Gauges
from raygcs.surrogate.sampling import Runner, Sampler, Statistics, blocks, run_here
from raygcs.surrogate.variance import Noise, Variance
from raygcs.uncertainty.conformal import level_index
from raygcs.uncertainty.spread import Spread, Values

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate

Piece = tuple[Statistics, Noise]


@dataclass(frozen=True)
class Spreads:
    case: Case
    by_name: dict[str, Spread]
    truth: dict[str, np.ndarray]  # as far as the case has it
    samples: int

    @property
    def plume(self) -> np.ndarray:
        """(time, *space): where the true or the predicted saturation is above 0.01."""
        return in_plume(self.case, self.case.values, self._predicted)

    def needed(self) -> dict[str, list[np.ndarray]]:
        """The least multiplier that holds each true value, in the groups that have their own.

        Saturation has one, the plume. Pressure has two, in and outside the plume. A derived
        quantity has one for each time.
        """
        found = {name: each.needed(self.truth[name]) for name, each in self.by_name.items()}
        near = in_plume(self.case, self._predicted or self.case.values)
        masks = {
            "saturation": [self.plume],
            "pressure_buildup": [near, ~near & self.case["active"]],
        }
        return {
            name: [values[mask] for mask in masks[name]] if name in masks else list(values[:, None])
            for name, values in found.items()
        }

    def calibrated(self, calibration: Calibration) -> Spreads:
        near = in_plume(self.case, self._predicted)

        def multiplier(name: str, level: float) -> Values:
            groups = calibration.multipliers[name][level_index(level)]
            if name not in TARGETS:
                return groups
            return np.where(near, groups[0], groups[-1]) if self._predicted else groups.max()

        by_name = {
            name: replace(spread, multiplier=partial(multiplier, name))
            for name, spread in self.by_name.items()
        }
        return replace(self, by_name=by_name) if calibration.cases else self

    @property
    def _predicted(self) -> dict[str, np.ndarray]:
        return {k: spread.mean for k, spread in self.by_name.items() if k == "saturation"}


def spreads_of(
    surrogate: Surrogate,
    cases: Iterable[Case],
    samples: int,
    seed: int,
    run: Runner = run_here,
    calibration: Calibration | None = None,
) -> Iterator[Spreads]:
    """With the surrogate's own calibration, unless another is given."""
    calibration = surrogate.calibration if calibration is None else calibration
    for case, piece in pieces_of(surrogate, cases, samples, seed, run, calibration.variance):
        yield assembled(surrogate, case, piece, calibration)


def pieces_of(
    surrogate: Surrogate,
    cases: Iterable[Case],
    samples: int,
    seed: int,
    run: Runner,
    variance: Variance | None,
) -> Iterator[tuple[Case, Piece]]:
    """Each case's blocks are merged in order as they come, whoever computed them."""
    work = [
        partial(_piece, seed, block, None if block.start else variance)
        for block in blocks(surrogate, samples)
    ]
    cases, sent = tee(cases)
    results = run(surrogate, ((case, work) for case in sent))
    for case in cases:
        yield case, reduce(_merged, islice(results, len(work)))
    next(results, None)  # lets it end its progress bar


def assembled(surrogate: Surrogate, case: Case, piece: Piece, calibration: Calibration) -> Spreads:
    (statistics, noise), variance = piece, calibration.variance
    gauges, by_name = Gauges(case, surrogate.card), {}
    for name, moments in statistics.items():
        centre, epistemic = moments.mean.astype(np.float32), moments.std.astype(np.float32)
        aleatoric = np.zeros_like(centre)
        if variance and name in noise:
            centre, aleatoric = centre + noise[name][0], noise[name][1]
        elif variance:
            aleatoric = variance.of_series(name, centre)
        by_name[name] = Spread(centre, epistemic, aleatoric, *gauges.bounds(name))
    truth: dict[str, np.ndarray] = {
        name: case[name] for name in surrogate.config.targets if name in case
    }
    truth |= gauges.read(case.values)
    return Spreads(case, by_name, truth, moments.count).calibrated(calibration)


def _piece(seed: int, numbers: range, variance: Variance | None, sampler: Sampler) -> Piece:
    return sampler.statistics(seed, numbers), variance.of_fields(sampler.cues()) if variance else {}


def _merged(first: Piece, second: Piece) -> Piece:
    return {name: each.merged(second[0][name]) for name, each in first[0].items()}, first[1]
