"""`raygcs assess`"""

import math
from pathlib import Path
from typing import Any

from raygcs.errors import InputError, require_range
from raygcs.files import unused_folder
from raygcs.workflows.locations import load, resolved

REALISATIONS, LEAST, MOST = 256, 16, 10_000
FAILURES = 5  # that a risk at its tolerance should show among the realisations


def assess(
    site: str | Path,
    *,
    out: str | Path,
    model: str | Path = "radial",
    observations: str | Path | None = None,
    realisations: int | None = None,
    verify: int = 0,
    seed: int = 0,
) -> dict[str, Any]:
    """Forecast a storage site: its plume, pressure, risks, safe rate and what to measure next.

    Example: `raygcs assess examples/site.yaml --verify 10 --out runs/site`

    Args:
        site: The site's YAML file.
        out: A new folder, for report.html, assessment.json and assessment.nc.
        model: A surrogate's folder, an MLflow URI, or radial for the bundled one.
        observations: A CSV file of measured pressures and saturations, to update the forecast.
        realisations: Of the geology. Left out, 256, or more if a tolerance is under 2%.
        verify: Run this many realisations again in OPM Flow, half of them the riskiest.
        seed: For the realisations.
    """
    from raygcs.simulation.flow import require_flow
    from raygcs.site.site_file import read_site

    folder, described = unused_folder(out), read_site(site)
    tolerance = min(described.tolerances.values())
    count = (
        max(REALISATIONS, math.ceil(FAILURES / tolerance)) if realisations is None else realisations
    )
    require_range("--realisations", count, LEAST, MOST)
    require_range("--verify", verify, 0, count)
    require_range("--seed", seed, 0, 2**32 - 1)
    if count < (needed := math.ceil(1 / tolerance - 1e-6) - 1):
        raise InputError(
            f"--realisations is {count}; a tolerance of {100 * tolerance:g}% needs {needed}."
        )
    if verify:
        require_flow()

    from raygcs.site.fitting import count_outside, reservoirs_for
    from raygcs.site.observations import read_observations
    from raygcs.site.realisations import Ensemble

    surrogate = load(name := resolved(model))
    ensemble = Ensemble.of(reservoirs_for(described, surrogate), count, seed)
    outside = count_outside(described, surrogate, ensemble.cases(), count)
    seen = None
    if observations is not None:
        seen = read_observations(observations, ensemble.reservoirs, surrogate.card.outputs)

    from raygcs.workflows.assess_stages import write_assessment

    return write_assessment(surrogate, name, ensemble, outside, seen, verify, folder)
