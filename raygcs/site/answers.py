"""A study's results as plain values: what is printed, saved as JSON and shown in the report."""

from typing import Any

import numpy as np

from raygcs.schema.variables import DAYS_PER_YEAR
from raygcs.site import history, monitoring, verification
from raygcs.site.description import RISKS
from raygcs.site.outcomes import Outcomes
from raygcs.site.risks import probability, why_not_assessed
from raygcs.site.safe_rate import Ladder, safe_rate
from raygcs.site.sensitivity import sensitivity
from raygcs.site.study import Study

PERCENTILES = (10, 50, 90)
LAST = -1
# Each answer's outcome, read as injection ends, at the last report or at its peak.
ANSWERS = {
    "plume_radius_m": ("plume_extent", "injection"),
    "max_buildup_bar": ("peak_buildup", "injection"),
    "area_of_review_km2": ("review_area", "peak"),
    "final_plume_radius_m": ("plume_extent", "last"),
    "final_stored_mt": ("stored_mass", "last"),
    "final_residual_mt": ("residual_mass", "last"),
    "final_dissolved_mt": ("dissolved_mass", "last"),
    "seal_saturation": ("seal_saturation", "peak"),
}
EXPLAINED = ("plume_radius_m", "max_buildup_bar", "final_dissolved_mt", "seal_saturation")
MONITORED = ("plume_radius_m", "max_buildup_bar")


def read_answers(outcomes: Outcomes, end: int, names: tuple[str, ...] = tuple(ANSWERS)) -> Outcomes:
    """Each (realisation,)."""
    return {
        name: _read(outcomes[ANSWERS[name][0]], ANSWERS[name][1], end)
        for name in names
        if ANSWERS[name][0] in outcomes
    }


def forecast_answers(study: Study) -> dict[str, Any]:
    forecast, days = study.forecast, study.meter.days / DAYS_PER_YEAR
    found = dict.fromkeys(MONITORED) | _percentiles(forecast.with_error, study.end)
    return found | {
        "end_of_injection_years": float(days[study.end]),
        "last_years": float(days[LAST]),
        "without_surrogate_error": _percentiles(forecast.outcomes, study.end),
        "surrogate_error_95": {
            name: float(np.median(widths))
            for name, widths in _half_widths(study, forecast.outcomes).items()
        },
        "risks": _risks(study),
    }


def decisions(study: Study, ladder: Ladder | None, sections: Outcomes | str) -> dict[str, Any]:
    prior, forecast, planned = study.prior, study.forecast, study.unseen
    indices = sensitivity(prior.ensemble, read_answers(prior.outcomes, study.end, EXPLAINED))
    return {
        "safe_rate": safe_rate(ladder) if ladder else None,
        "sensitivity": indices,
        "sections": _sections(study, sections),
        "history": _history(study),
        "monitoring": monitoring.ranking(
            study.planned,
            forecast.outcomes["readings"][:, planned],
            np.hypot(study.noise, study.deviations)[planned],
            read_answers(forecast.with_error, study.end, MONITORED),
        ),
    }


def verified_answers(study: Study, runs: verification.Verification) -> dict[str, Any]:
    found: dict[str, Any] = {
        "runs": len(runs.numbers),
        "rejected": [run.model_dump() for run in runs.rejected],
    }
    if not runs.outcomes:
        return found
    outcomes = {name: values[runs.numbers] for name, values in study.forecast.outcomes.items()}
    ours, flows = (read_answers(each, study.end) for each in (outcomes, runs.outcomes))
    widths = _half_widths(study, outcomes)
    return found | {
        "realisations": runs.numbers.tolist(),
        "riskiest": runs.riskiest.tolist(),
        "answers": {
            name: verification.agreement(values, flows[name], widths.get(name))
            | {"surrogate": values.tolist(), "flow": flows[name].tolist()}
            for name, values in ours.items()
        },
        "risks": verification.verdicts(study.loads(outcomes), study.loads(runs.outcomes)),
    }


def _read(series: np.ndarray, when: str, end: int) -> np.ndarray:
    return series.max(axis=1) if when == "peak" else series[:, end if when == "injection" else LAST]


def _percentiles(outcomes: Outcomes, end: int) -> dict[str, Any]:
    return {
        name: {f"p{at}": float(np.percentile(values, at)) for at in PERCENTILES}
        for name, values in read_answers(outcomes, end).items()
    }


def _half_widths(study: Study, outcomes: Outcomes) -> Outcomes:
    calibrated = study.error.shares.keys() & outcomes.keys()
    return read_answers({k: study.error.half_width(k, outcomes[k]) for k in calibrated}, study.end)


def _risks(study: Study) -> dict[str, Any]:
    forecast, site, view = study.forecast, study.site, study.view
    loads, plain = study.loads(forecast.with_error), study.loads(forecast.outcomes)
    found: dict[str, Any] = {
        risk: {"assessed": False, "probability": None, "reason": reason}
        for risk, reason in why_not_assessed(forecast.outcomes, site, view).items()
    }
    for risk, own in loads.items():
        found[risk] = {"assessed": True, **probability(own), "tolerance": site.tolerances[risk]}
        found[risk]["without_surrogate_error"] = float(np.mean(plain[risk] > 1))
    chances: dict[str, float | None] = {well.name: None for well in site.legacy_wells}
    if "legacy_well" in loads:
        reached = np.mean(forecast.with_error["reach"] > view.distances, axis=0).tolist()
        chances |= {well.name: reached[i] for i, well in enumerate(view.legacy_wells)}
    found["legacy_well"]["wells"] = chances
    return {risk: found[risk] for risk in RISKS}


def _sections(study: Study, sections: Outcomes | str) -> dict[str, Any]:
    if isinstance(sections, str):
        return {"assessed": False, "reason": sections}
    return {
        "assessed": True,
        "boxes": _percentiles(study.prior.outcomes, study.end),
        "sections": _percentiles(sections, study.end),
        "sensitivity": sensitivity(
            study.prior.ensemble, read_answers(sections, study.end, EXPLAINED)
        ),
    }


def _history(study: Study) -> dict[str, Any] | None:
    if not study.observations:
        return None
    stages = {"before": study.prior, "after": study.forecast}
    before, after = (each.outcomes["readings"][:, study.seen] for each in stages.values())
    found = history.misfits(before, after, study.observations, study.deviations[study.seen])
    for stage, forecast in stages.items():
        reservoirs = forecast.ensemble.reservoirs
        values = reservoirs.values(forecast.ensemble.scores)
        found[stage] = _percentiles(forecast.with_error, study.end) | {
            name: {f"p{at}": float(np.percentile(values[name], at)) for at in PERCENTILES}
            for name in reservoirs.varied
        }
    return found
