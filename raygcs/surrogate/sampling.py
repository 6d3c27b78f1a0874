"""Monte Carlo samples of one case. Each depends on (seed, case, sample number) and nothing else."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from raygcs.nn.bayesian import Bayesian
from raygcs.nn.ensemble import Member, members_of
from raygcs.schema.case import Case
from raygcs.schema.variables import FIELDS
from raygcs.surrogate.batch import as_stored
from raygcs.surrogate.error_cues import Cues
from raygcs.surrogate.gauges import Gauges
from raygcs.uncertainty import CALIBRATION_SAMPLES
from raygcs.uncertainty.moments import Moments, Running

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Surrogate

BLOCK = 50  # samples in one piece of work; fixed, so that sums do not depend on who computes them
WEIGHT_STREAM = 2**32  # sets the weights' random numbers apart from dropout's

Statistics = dict[str, Moments]  # of each field (time, *space) and derived quantity (time,)
Job = Callable[["Sampler"], Any]
Work = Iterable[tuple[Case, Sequence[Job]]]
Runner = Callable[["Surrogate", Work], Iterator[Any]]  # gives the jobs' results in their order


def run_here(surrogate: Surrogate, work: Work) -> Iterator[Any]:
    for case, jobs in work:
        sampler = Sampler(surrogate, case)
        yield from (job(sampler) for job in jobs)


def blocks(surrogate: Surrogate, samples: int) -> list[range]:
    """An ensemble with no other randomness has one sample for each member."""
    config = surrogate.config
    count = samples if config.dropout or config.bayes else config.ensemble
    return [range(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]


def least_samples(surrogate: Surrogate) -> int:
    """What calibration draws for each case. It does not hold for fewer."""
    return blocks(surrogate, max(CALIBRATION_SAMPLES, surrogate.config.ensemble))[-1].stop


def dropout_noise(surrogate: Surrogate, keys: Iterable[tuple[int, ...]]) -> Tensor:
    """(key, *noise_shape), uniform."""
    shape = surrogate.network.noise_shape
    noise = np.stack([np.random.default_rng(key).random(shape, np.float32) for key in keys])
    return torch.from_numpy(noise).to(surrogate.device, non_blocking=True)


class Sampler:
    """Keeps what all samples of a case share."""

    def __init__(self, surrogate: Surrogate, case: Case) -> None:
        self.surrogate, self.case, self.gauges = surrogate, case, Gauges(case, surrogate.card)
        self._copies = cache(lambda count: surrogate.batch([case] * count))
        self._begun: tuple[Any, list[Tensor]] = None, []

    def cues(self) -> Cues:
        return Cues(self.surrogate, self.case, self._copies(1))

    def statistics(self, seed: int, numbers: range) -> Statistics:
        series = []
        running = {name: Running() for name in self.surrogate.config.targets}
        for fields in self.samples(seed, numbers):
            series.append(self.gauges.read(fields))
            for name, sums in running.items():
                sums.add(fields[name])
        found = {name: sums.moments() for name, sums in running.items()}
        return found | {k: Moments.of(np.array([each[k] for each in series])) for k in series[0]}

    @torch.inference_mode()
    def samples(self, seed: int, numbers: range) -> Iterator[dict[str, np.ndarray]]:
        """Each one's fields. An ensemble's members take turns, and are gone through one by one."""
        surrogate, members = self.surrogate, members_of(self.surrogate.network)
        for turn, member in enumerate(members):
            own = [i for i in numbers if i % len(members) == turn]
            size = 1 if isinstance(member, Bayesian) else surrogate.cases_per_pass
            for group in (own[start : start + size] for start in range(0, len(own), size)):
                with surrogate.answering():
                    output = self._output(member, seed, group)
                    found = surrogate.physical(output, self._copies(len(group)))
                arrays = {
                    name: found[name].unflatten(0, (len(group), -1)).cpu().numpy()
                    for name in FIELDS
                    if name in found
                }
                for i in range(len(group)):
                    yield {k: as_stored(self.case, k, values[i]) for k, values in arrays.items()}

    def _output(self, member: Member, seed: int, numbers: list[int]) -> Tensor:
        noise = dropout_noise(self.surrogate, ((seed, self.case.realisation, i) for i in numbers))
        inputs = self._copies(len(numbers)).inputs
        if isinstance(member, Bayesian):
            member.redraw((seed, numbers[0], WEIGHT_STREAM))
            return member(inputs, noise)
        if self._begun[0] != (member, len(numbers)):
            shared = member.begin(self._copies(1).inputs)
            self._begun = (member, len(numbers)), [torch.cat([p] * len(numbers)) for p in shared]
        return member.finish(list(self._begun[1]), inputs.rows, member.kept(noise))
