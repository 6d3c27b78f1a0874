"""Rank candidate observation wells by the variance of the forecast that they would remove."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.site.description import Well
from raygcs.site.probes import Probe, Reading
from raygcs.site.realisations import Reservoirs

YEARS = (1, 2, 5)  # of monitoring, at which each well is read
DISTANCES = (100, 250, 500, 1000, 2000, 4000)  # m from a radial site's well
LATTICE = (np.arange(4) + 0.5) / 4  # shares of a box's sides


def planned(reservoirs: Reservoirs, outputs: Collection[str], from_day: float) -> list[Probe]:
    """Readings of the injectors' gauges, which exist anyway, and of each candidate."""
    days = np.minimum(from_day + DAYS_PER_YEAR * np.array(YEARS), reservoirs.grid.time[-1])
    fields: dict[Reading, str] = {"buildup": "pressure_buildup", "saturation": "saturation"}
    readings = [reading for reading, name in fields.items() if name in outputs]
    gauges: list[tuple[Well, Reading]] = [
        (well, "buildup") for well in reservoirs.site.wells if "well_pressure" in outputs
    ]
    gauges += [(well, reading) for well in _candidates(reservoirs) for reading in readings]
    return [Probe(well, reading, day) for well, reading in gauges for day in np.unique(days)]


def ranking(
    probes: Sequence[Probe],
    readings: np.ndarray,
    deviations: np.ndarray,
    answers: Mapping[str, np.ndarray],
) -> dict[str, Any]:
    """Each share is that of a candidate together with the injectors' gauges."""
    existing, signals = np.array([probe.well.rate > 0 for probe in probes]), readings / deviations
    answers = {name: values for name, values in answers.items() if np.ptp(values) > 0}

    def removed(chosen: np.ndarray) -> dict[str, float]:
        return {name: explained(signals[:, chosen], values) for name, values in answers.items()}

    rows: list[dict[str, Any]] = [
        {"name": well.name, "x_m": well.x, "y_m": well.y}
        | {"removes": removed(existing | [probe.well == well for probe in probes])}
        for well in dict.fromkeys(probe.well for probe in probes if not probe.well.rate)
    ]
    return {
        "years": sorted({probe.day / DAYS_PER_YEAR for probe in probes}),
        "injectors_alone": removed(existing),
        "candidates": sorted(rows, key=lambda row: -sum(row["removes"].values())),
    }


def explained(signals: np.ndarray, answer: np.ndarray) -> float:
    """The share of an answer's variance that the best linear estimate from signals (realisation,
    reading) removes, if each has noise of deviation 1. Less what chance alone would seem to."""
    count = len(answer)
    left, sizes, _ = np.linalg.svd(signals - signals.mean(axis=0), full_matrices=False)
    heard = sizes**2 / (sizes**2 + count - 1)
    share = heard @ (left.T @ (answer - answer.mean())) ** 2 / (count * answer.var())
    return float(max(0, 1 - (1 - share) * (count - 1) / max(count - 1 - heard.sum(), 1)))


def _candidates(reservoirs: Reservoirs) -> list[Well]:
    site, view = reservoirs.site, reservoirs.view
    if site.observation_wells:
        return list(site.observation_wells)
    x, y = view.origin.tolist()
    if view.radial:
        wells = [Well(f"{far:,} m from the injector", "", x + far, y) for far in DISTANCES]
        return list(filter(view.holds, wells))
    north, east = (LATTICE * edges[-1] for edges in view.grid.edges[1:])
    return [
        Well(f"{'ABCD'[i]}{j + 1}", "", x + float(along), y + float(across))
        for i, along in enumerate(east)
        for j, across in enumerate(north)
    ]
