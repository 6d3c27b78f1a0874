"""Whether a surrogate was trained on what a site needs."""

from collections import Counter
from collections.abc import Iterable
from typing import NoReturn

import numpy as np

from raygcs.errors import InputError
from raygcs.schema.case import Case
from raygcs.site.description import Site
from raygcs.site.parameters import SITE_NAMES
from raygcs.site.quantities import QUANTITIES
from raygcs.site.realisations import Ensemble, Reservoirs
from raygcs.surrogate.ranges import Range, beyond, rounded, written
from raygcs.surrogate.surrogate import Surrogate

MOST_OUTSIDE = 0.02  # of the realisations: the tails of a distribution, or of random rock
ENOUGH = 100  # realisations, to say why a site is refused
NAMED, PRIORS = 3, "the prior's "


def reservoirs_for(site: Site, surrogate: Surrogate) -> Reservoirs:
    """Refuses a site that the surrogate's grid cannot hold."""
    grid = surrogate.grid
    if grid.geometry == "section":
        _refuse(site, surrogate, "A surrogate of sections has no map to put a site on")
    most = {name: float(each.at(1)) for name, each in site.quantities(grid.geometry).items()}
    height, *across = (edges[-1] - edges[0] for edges in grid.edges)
    sizes = {}
    if grid.geometry == "box":
        sizes = {"thickness × layers": (most["thickness"] * most["layers"], height)}
        sizes |= {
            f"size_{a}": (most[f"size_{a}"], own) for a, own in zip("yx", across, strict=True)
        }
    elif most["thickness"] > height:
        sizes = {"thickness": (most["thickness"], height)}
    for name, (given, own) in sizes.items():
        if not np.isclose(given, own, rtol=1e-3):
            span = f"{'0 to ' * (grid.geometry == 'radial')}{own:,g} m"
            cause = f"{name} reaches {given:,g} m, and the surrogate's grid holds {span}"
            raise InputError(f"{site.path}: {cause}. Change that, or {site.how_to_train('box')}")
    if len(site.wells) > max(grid.wells, 1):
        cause = f"It has {len(site.wells)} wells, and training saw 1 to {grid.wells}"
        _refuse(site, surrogate, cause)
    return Reservoirs(site, grid, surrogate.card.ranges.get(f"{PRIORS}limit_ratio", (0,))[0])


def count_outside(
    site: Site, surrogate: Surrogate, cases: Iterable[Case], count: int, subject: str = "It"
) -> int:
    """How many of the cases training did not cover. More than a few are refused."""
    ranges, outside, counts, first = surrogate.card.ranges, 0, Counter[str](), dict[str, float]()
    for seen, case in enumerate(cases, 1):
        try:
            surrogate.require_fit(case.grid, case.values, "It")
        except InputError as error:
            _refuse(site, surrogate, str(error).partition(". ")[0].rstrip("."))
        found = beyond(ranges, case)
        counts.update(found.keys())
        outside, first = outside + bool(found), found | first
        if outside > MOST_OUTSIDE * count and seen >= min(count, ENOUGH):
            # What was typed comes first, and is the likely cause of the rest.
            names = sorted(counts, key=lambda k: (-counts[k], _named(k) not in site.places))
            causes = {_named(k): _stated(k, first[k], ranges[k]) for k in reversed(names[:NAMED])}
            share = f" in {outside / seen:.0%} of realisations" * (count > 1)
            listed = "; ".join(reversed(causes.values()))
            _refuse(site, surrogate, f"{subject} is outside training{share}: {listed}")
    return outside


class MedianCase(list[Case]):
    """A site as cases: one, with each quantity at its median, and the first realisation's rock."""

    def __init__(self, site: Site, surrogate: Surrogate) -> None:
        reservoirs = reservoirs_for(site, surrogate)
        super().__init__(Ensemble(reservoirs, 0, np.zeros((1, len(reservoirs.varied)))).cases())
        count_outside(site, surrogate, self, 1)
        self.grid, self.variables = surrogate.grid, tuple(self[0].values)


def _stated(measure: str, value: float, span: Range) -> str:
    name, seen = _named(measure), written(measure, span)
    if name in QUANTITIES and seen[-1].isdigit():
        seen = f"{seen} {QUANTITIES[name].measure.label}".strip()
    return f"{name} is {rounded(value)}, and training saw {seen}"


def _named(measure: str) -> str:
    return SITE_NAMES.get(name := measure.removeprefix(PRIORS), name)


def _refuse(site: Site, surrogate: Surrogate, cause: str) -> NoReturn:
    geometry = surrogate.grid.geometry
    cure = site.how_to_train("radial" if geometry == "radial" else "box")
    raise InputError(f"{site.path}: {cause}. Change that, or {cure}")
