"""What went wrong or was stretched in one assessment."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from raygcs.site.study import Study
from raygcs.surrogate.bands import caveats_of
from raygcs.surrogate.sampling import least_samples
from raygcs.uncertainty import LEVEL

NOTABLE = 0.1  # of the realisations: enough to move a P90


def caveats(study: Study, answers: Mapping[str, Any], outside: int) -> list[str]:
    surrogate, site, count = study.surrogate, study.site, len(study.forecast.ensemble)
    state = "not fully calibrated" if surrogate.calibration.cases else "left out"
    found = [
        f"The surrogate's error is {state}: {cause}."
        for cause in caveats_of(surrogate, surrogate.grid, least_samples(surrogate), LEVEL)
    ]
    if outside:
        found.append(f"{outside:,} of {count:,} realisations lie just outside what training saw.")
    for well in (well for well in site.legacy_wells if well not in study.view.legacy_wells):
        found.append(f"The legacy well {well.name} lies outside the model and is not assessed.")
    for name, label in (("plume_map", "plume"), ("review_map", "area of review")):
        if name in study.forecast.outcomes and (share := _at_the_edge(study, name)) >= NOTABLE:
            found.append(
                f"The {label} meets the model's edge in {share:.0%} of realisations, and may be "
                "larger."
            )
    if (history := answers["history"]) and not history["matched"]:
        found.append(
            "The model does not explain the observations, so the updated forecast is not reliable. "
            "Check their units and depths, or widen the site's distributions."
        )
    if verified := answers["verification"]:
        if rejected := verified["rejected"]:
            found.append(
                f"Flow failed on {len(rejected):,} realisations, as in: {rejected[0]['detail']}"
            )
        for risk, counts in verified.get("risks", {}).items():
            if counts["missed"]:
                found.append(
                    f"Flow passed the {risk.replace('_', ' ')} limit in {counts['missed']:,} of "
                    f"{verified['runs']:,} runs in which the surrogate, without its error, did not."
                )
    return found


def _at_the_edge(study: Study, name: str) -> float:
    ever = study.forecast.outcomes[name].any(axis=1)
    edge = ever[:, -1] if study.view.radial else ever[:, study.view.open_edge].any(axis=1)
    return float(np.mean(edge))
