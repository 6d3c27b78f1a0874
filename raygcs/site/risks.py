"""How near each realisation comes to each limit, and how likely it is to pass it."""

from collections.abc import Mapping

import numpy as np
from scipy.stats import binomtest

from raygcs.physics.plume import PLUME_SATURATION
from raygcs.site.description import RISKS, Risk, Site
from raygcs.site.outcomes import Outcomes
from raygcs.site.plan_view import PlanView

Loads = dict[Risk, np.ndarray]  # (realisation,): above 1 where it happens, at any time

EVENTS: dict[Risk, str] = {
    "fracture": "Bottom-hole pressure passes 90% of fracture pressure",
    "seal": "CO₂ enters the seal",
    "legacy_well": "CO₂ reaches a legacy well",
    "boundary": "CO₂ crosses the boundary",
}


def loads_of(outcomes: Outcomes, site: Site, view: PlanView) -> Loads:
    """Of the risks that can be assessed."""
    found: Loads = {}
    if "fracture_load" in outcomes:
        found["fracture"] = outcomes["fracture_load"].max(axis=1)
    if "seal_saturation" in outcomes:
        found["seal"] = outcomes["seal_saturation"].max(axis=1) / PLUME_SATURATION
    if "reach" in outcomes:
        shares, count = outcomes["reach"] / view.distances, len(view.legacy_wells)
        if count:
            found["legacy_well"] = shares[:, :count].max(axis=1)
        if site.boundary is not None:
            found["boundary"] = shares[:, -1]
    return found


def why_not_assessed(outcomes: Outcomes, site: Site, view: PlanView) -> dict[Risk, str]:
    reasons: dict[Risk, str] = {
        "fracture": "the surrogate does not predict bottom-hole pressure",
        "seal": "only a box surrogate of two or more layers has a seal",
        "legacy_well": "the site lists no legacy well within the model",
        "boundary": "the site states no boundary",
    }
    if "plume_extent" not in outcomes:
        reasons |= dict.fromkeys(RISKS[1:], "the surrogate does not predict saturation")
    return {risk: reasons[risk] for risk in RISKS if risk not in loads_of(outcomes, site, view)}


def probability(loads: np.ndarray) -> dict[str, float]:
    """With the 95% interval that the number of realisations leaves."""
    interval = binomtest(int((loads > 1).sum()), len(loads)).proportion_ci(method="wilson")
    return {"probability": float(np.mean(loads > 1)), "low": interval.low, "high": interval.high}


def worst(loads: Mapping[Risk, np.ndarray]) -> np.ndarray:
    return np.asarray(np.max(list(loads.values()), axis=0))
