"""The prior on which a surrogate of one site is trained."""

from typing import Any

import numpy as np

from raygcs.errors import InputError
from raygcs.schema.grid import Geometry
from raygcs.simulation.parameters import LAYERED, RADIAL, Parameter
from raygcs.simulation.prior import Kind, Prior, prior_with
from raygcs.site.description import Site
from raygcs.site.parameters import parameters

DRAWS, WIDER = 1000, 0.1  # of a span, on each side
# These vary by at least these factors: for the search of a safe rate, and for the extremes of rock.
FACTORS = {
    "rate": (0.2, 3),
    "limit_ratio": (0.95, 1.05),
    "log_perm_std": (0.7, 1.3),
    "log_perm_variance": (0.5, 1.7),
    "porosity_variance": (0.5, 1.7),
    "mean_perm": (0.8, 1.25),
    "aquifer_perm": (0.8, 1.25),
}
LOGARITHMIC = ("rate", "radius", "anisotropy", "entry_pressure")
MONITORING = 50  # years


def training_prior(site: Site, kind: Kind) -> Prior:
    """A little wider than the site, so that its realisations lie within what training saw."""
    if kind == "section":
        raise InputError(f"{site.path} is a site. Simulate it as radial, box or paired.")
    geometry: Geometry = "radial" if kind == "radial" else "box"
    table, quantities = RADIAL if kind == "radial" else LAYERED, site.quantities(geometry)
    shares = np.random.default_rng(0).random((len(quantities), DRAWS)).round(1)
    columns = [each.at(own) for each, own in zip(quantities.values(), shares, strict=True)]
    drawn = [
        parameters(site, geometry, dict(zip(quantities, row, strict=True)))
        for row in np.transpose(columns).tolist()
    ]
    seen = {name: np.array([each[name] for each in drawn]) for name in drawn[0]}
    spans = {name: _span(name, seen[name], table[name]) for name in table if name in seen}
    if kind == "radial":
        own = {"max_anisotropy": min(1e4, max(2, 2 / seen["anisotropy"].min()))}
    else:
        own = _wells(site, drawn[0])
    return prior_with(kind, spans | own | {"monitoring_time": MONITORING}, site.path)


def _span(name: str, seen: np.ndarray, limits: Parameter) -> Any:
    low, high = float(seen.min()), float(seen.max())
    log = low > 0 and (name in LOGARITHMIC or name.endswith("_perm") or "length_" in name)
    down, up = FACTORS.get(name, (1, 1))
    if log:
        wider = low * down * (low / high) ** WIDER, high * up * (high / low) ** WIDER
    else:
        wider = low * down - WIDER * (high - low), high * up + WIDER * (high - low)
    # The site's own values stay, so that one past a prior's limits is refused.
    low, high = min(low, max(wider[0], limits.low)), max(high, min(wider[1], limits.high))
    return {"low": low, "high": high, "log": log} if low < high else low


def _wells(site: Site, values: dict[str, float]) -> dict[str, Any]:
    """The first stands at its place, and the others anywhere as near the sides as any of them."""
    centre, size = ([values[f"{key}_{axis}"] for axis in "xy"] for key in ("centre", "size"))
    shares = (np.array([(well.x, well.y) for well in site.wells]) - centre) / size + 0.5
    for well, own in zip(site.wells, shares, strict=True):
        if np.abs(own - 0.5).max() > 0.5:
            raise InputError(f"{well.place} lies outside the model. Change its centre or its size.")
    margin = 0.9 * float(np.minimum(shares, 1 - shares).min())
    x, y = shares[0].tolist()
    return {"wells": len(site.wells), "well_x": x, "well_y": y, "well_margin": margin}
