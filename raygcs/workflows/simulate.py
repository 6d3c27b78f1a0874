"""`raygcs simulate`"""

from pathlib import Path
from typing import Any, Literal

from raygcs import progress
from raygcs.data.dataset import open_dataset
from raygcs.errors import require_range
from raygcs.workflows.info import describe_dataset

MAX_CASES = 1_000_000


def simulate(
    geometry: Literal["radial"], *, cases: int, out: str | Path, grid: str = "24x48", seed: int = 0
) -> dict[str, Any]:
    """Draw reservoirs and run OPM Flow on each. Repeat the command to resume it.

    Example: `raygcs simulate radial --cases 200 --grid 24x48 --out runs/radial`

    Args:
        geometry: One vertical well in a radially symmetric aquifer.
        cases: Good runs to keep. A rejected run is recorded and replaced.
        out: The dataset's folder.
        grid: Cells in z by cells in r, up to 96x200.
        seed: The same seed draws the same reservoirs, on any grid.
    """
    from raygcs.schema.radial_grid import parse_radial_grid
    from raygcs.simulation.campaign import Campaign, Plan
    from raygcs.simulation.flow import require_flow

    require_range("--cases", cases, 1, MAX_CASES)
    require_range("--seed", seed, 0, 2**32)
    shape = "x".join(map(str, parse_radial_grid(grid).shape))
    plan = Plan.parse(
        {"geometry": geometry, "cases": cases, "grid": shape, "seed": seed}, "simulate"
    )
    require_flow()
    campaign = Campaign(out, plan)

    if not campaign.finished:
        from raygcs.cluster.session import connected
        from raygcs.cluster.tasks import map_unordered

        with connected(), progress.stage("Simulating", cases) as update:
            while pending := campaign.pending():
                for run in map_unordered(plan.run, pending):
                    campaign.record(run)
                    update(len(campaign.good), f"{len(campaign.rejected)} rejected")
    campaign.finish()
    return describe_dataset(open_dataset(campaign.folder))
