"""`raygcs uq`"""

from collections import deque
from pathlib import Path
from typing import Any

from raygcs.errors import require_range
from raygcs.files import unused_netcdf
from raygcs.schema.variables import FIELDS, Split
from raygcs.uncertainty import LEVEL, require_request
from raygcs.workflows.case_input import CaseInput
from raygcs.workflows.locations import load

MAX_ACTORS = 4096


def uq(
    model: str | Path,
    input: str | Path | None = None,
    *,
    out: str | Path,
    split: Split | None = None,
    samples: int = 1000,
    level: float = LEVEL,
    seed: int = 0,
    actors: int | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Write intervals for some cases' fields and derived quantities to a NetCDF file.

    Example: `raygcs uq models:/ufno@champion runs/radial --split test --out bands.nc`

    Args:
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        input: A dataset, an array file, or a site's file for its median case. If it has outputs,
            the intervals are scored. Left out, the bundled sample.
        out: The NetCDF file.
        split: Of a dataset. Left out, all cases.
        samples: For each case.
        level: How often an interval should hold the truth.
        seed: For the samples.
        actors: The size of the pool. Left out, as many as the cluster holds and the work needs.
        overwrite: Replace the file if it exists.
    """
    require_request(samples, level, seed)
    if actors is not None:
        require_range("--actors", actors, 1, MAX_ACTORS)
    path, given = unused_netcdf(out, overwrite), CaseInput(input, split, FIELDS)
    surrogate = load(model)
    given.require_fit(surrogate)

    from raygcs.surrogate.bands import require_randomness

    require_randomness(surrogate)
    deque(given.checked(surrogate), maxlen=0)  # so that a bad case is refused before any sampling

    from raygcs.workflows.uq_stages import write_bands

    return write_bands(surrogate, given, path, samples, level, seed, actors)
