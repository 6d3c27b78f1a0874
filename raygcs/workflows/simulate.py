"""`raygcs simulate`"""

from collections import deque
from pathlib import Path
from typing import Any

from raygcs import progress
from raygcs.data.dataset import open_dataset
from raygcs.errors import InputError, require_range, unknown
from raygcs.files import output_path, shipped_or_own
from raygcs.records import read_yaml
from raygcs.simulation.design import Design
from raygcs.simulation.prior import Kind, Prior, read_prior
from raygcs.workflows.info import describe_dataset

MAX_CASES = 1_000_000


def simulate(
    geometry: Kind,
    *,
    cases: int,
    out: str | Path,
    grid: str | None = None,
    fine_grid: str | None = None,
    prior: str | Path | None = None,
    design: Design = "latin",
    seed: int = 0,
    append: bool = False,
) -> dict[str, Any]:
    """Draw reservoirs and run OPM Flow on each. Repeat the command to resume it.

    Example: `raygcs simulate radial --cases 200 --grid 24x48 --out runs/radial`

    Args:
        geometry: One well in a radially symmetric aquifer; a vertical section, or a box, of
            layered aquifers; or a box and a section of each realisation.
        cases: Good runs to keep. A rejected run is recorded and replaced.
        out: The dataset's folder.
        grid: Cells in z by r, z by x, or z by y by x. Left out, 24x48, 20x100 or 10x24x24.
        fine_grid: Simulate on this grid, and store on --grid with the mass conserved.
        prior: A YAML file of the parameters to change; a site's file, to train a surrogate of it;
            site, for wide radial cases; or depleted_gas, fractured_carbonate or tilted.
        design: A Latin hypercube; independent draws; or a Latin hypercube and then a fifth of the
            runs where plume extent and peak pressure change fastest.
        seed: The same seed and options draw the same reservoirs, on any grid.
        append: Add the cases to the dataset at --out.
    """
    from raygcs.simulation.campaign import Campaign
    from raygcs.simulation.flow import require_flow
    from raygcs.simulation.grids import parse_shape
    from raygcs.simulation.plan import GEOMETRIES, Plan

    require_range("--cases", cases, 1, MAX_CASES)
    require_range("--seed", seed, 0, 2**32)
    if geometry not in GEOMETRIES:
        raise InputError(unknown("geometry", geometry, list(GEOMETRIES)))
    folder, own = output_path(out), GEOMETRIES[geometry][0]
    values = {
        "kind": geometry,
        "cases": cases,
        "shape": parse_shape(grid, own),
        "fine_shape": fine_grid and parse_shape(fine_grid, own, "--fine-grid"),
        "seed": seed,
        "design": design,
        "prior": _prior(geometry, prior),
        "prior_name": prior and Path(prior).name,
        "least_wells": open_dataset(folder).grid.wells if append else 0,
    }
    plan = Plan.parse(values, "simulate")
    plan.require_runnable()
    require_flow()
    campaign = Campaign(folder, plan, append)

    if not campaign.finished:
        from raygcs.cluster.session import connected
        from raygcs.cluster.tasks import map_unordered

        with connected(), progress.stage("Simulating", cases) as update:
            waiting = deque(campaign.next_jobs())
            for run in map_unordered(plan.run, waiting):
                campaign.record(run)
                waiting.extend(campaign.next_jobs())
                update(len(campaign.good), f"{len(campaign.rejected)} rejected")
    campaign.finish()
    return describe_dataset(open_dataset(folder))


def _prior(kind: Kind, name: str | Path | None) -> Prior:
    """A site's file is known by its depth, which no prior has."""
    if name and "depth" in read_yaml(shipped_or_own(name, "priors", "prior")):
        from raygcs.site.site_file import read_site
        from raygcs.site.training_prior import training_prior

        return training_prior(read_site(name), kind)
    return read_prior(kind, name)
