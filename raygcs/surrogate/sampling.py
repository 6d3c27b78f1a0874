"""Monte Carlo dropout. A sample depends on (seed, case, sample number) and on nothing else."""

from collections.abc import Iterable
from functools import cache, reduce
from statistics import NormalDist
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from raygcs.errors import InputError, require_range
from raygcs.schema.case import Case
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.batch import as_stored
from raygcs.uncertainty import MAX_SAMPLES
from raygcs.uncertainty.moments import Moments

if TYPE_CHECKING:
    import xarray as xr

    from raygcs.surrogate.surrogate import Surrogate

BLOCK = 50  # samples in one piece of work; fixed, so that sums do not depend on who computes them


def check_request(surrogate: "Surrogate", samples: int, level: float, seed: int) -> None:
    require_range("samples", samples, 2, MAX_SAMPLES)
    require_range("seed", seed, 0, 2**32)
    if not 0 < level < 1:
        raise InputError(f"level is {level}; give a fraction between 0 and 1, such as 0.95.")
    if not surrogate.config.dropout:
        raise InputError("The surrogate has no dropout to sample. Train it with --set dropout=0.1.")


def blocks(samples: int) -> list[range]:
    return [range(start, min(start + BLOCK, samples)) for start in range(0, samples, BLOCK)]


def dropout_noise(surrogate: "Surrogate", keys: Iterable[tuple[int, ...]]) -> Tensor:
    """(key, *noise_shape), uniform."""
    shape = surrogate.network.noise_shape
    noise = np.stack([np.random.default_rng(key).random(shape, np.float32) for key in keys])
    return torch.from_numpy(noise).to(surrogate.device, non_blocking=True)


def sample(surrogate: "Surrogate", case: Case, seed: int, numbers: range) -> Moments:
    """The moments of these samples, each (row, *space, time, target) in physical units."""
    network, size = surrogate.network, surrogate.cases_per_pass
    with torch.inference_mode(), surrogate.autocast():
        copies = cache(lambda count: surrogate.batch([case] * count))
        shared = network.begin(copies(1).inputs)

        def drawn(group: range) -> Moments:
            noise = dropout_noise(surrogate, ((seed, case.realisation, i) for i in group))
            batch, begun = copies(len(group)), [torch.cat([part] * len(group)) for part in shared]
            output = network.finish(begun, batch.inputs.rows, network.kept(noise))
            found = surrogate.physical(output, batch)
            fields = torch.stack([found[name] for name in surrogate.config.targets], dim=-1)
            return Moments.of(fields.unflatten(0, (len(group), -1)).cpu().numpy())

        groups = (numbers[start : start + size] for start in range(0, len(numbers), size))
        return reduce(Moments.merged, map(drawn, groups))


def bands(
    surrogate: "Surrogate", case: Case, parts: Iterable[Moments], level: float
) -> "xr.Dataset":
    """Mean ± a normal quantile of the samples' spread, cut to each field's physical range."""
    from raygcs.data.labelled import coordinates, label

    moments = reduce(Moments.merged, parts)
    reach = NormalDist().inv_cdf((1 + level) / 2)
    variables: dict[str, xr.Variable] = {}
    for i, name in enumerate(surrogate.config.targets):
        mean, spread = (as_stored(case, name, each[..., i]) for each in (moments.mean, moments.std))
        low, high = VARIABLES[name].low, VARIABLES[name].high
        statistics = {
            "mean": mean,
            "lower": (mean - reach * spread).clip(low, high),
            "upper": (mean + reach * spread).clip(low, high),
            "std_epistemic": spread,
        }
        variables |= {
            f"{name}_{key}": label(case, name, value) for key, value in statistics.items()
        }
    method = {"method": "MC dropout, uncalibrated", "samples": moments.count, "level": level}
    return coordinates(case.grid).assign(variables).assign_attrs(method)
