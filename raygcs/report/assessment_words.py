"""An assessment's answers in words, for the page and the terminal."""

from collections.abc import Mapping
from typing import Any

ANSWER_LABELS = {
    "plume_radius_m": "Plume extent as injection ends (m)",
    "max_buildup_bar": "Peak build-up as injection ends (bar)",
    "area_of_review_km2": "Largest area of review (km²)",
    "final_plume_radius_m": "Plume extent at the end (m)",
    "final_stored_mt": "CO₂ stored at the end (Mt)",
    "final_residual_mt": "CO₂ residually trapped at the end (Mt)",
    "final_dissolved_mt": "CO₂ dissolved at the end (Mt)",
    "seal_saturation": "Highest saturation in the seal",
}
RISK_LABELS = {
    "fracture": "fracture pressure",
    "seal": "seal",
    "legacy_well": "legacy wells",
    "boundary": "boundary",
}


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 or not share else f"{100 * share:.2g}%"


def chance(risk: Mapping[str, Any]) -> str:
    if not risk["assessed"]:
        return f"not assessed: {risk['reason']}"
    if not risk["probability"]:
        return f"under {percent(risk['high'])} (in no realisation)"
    return f"{percent(risk['probability'])} ({percent(risk['low'])} to {percent(risk['high'])})"


def verdict(answers: Mapping[str, Any]) -> str:
    """On the planned rate, and the safe one."""
    if not (found := answers["safe_rate"]):
        return "No risk could be assessed, so no rate is recommended."
    risks = answers["risks"]
    over = [k for k, r in risks.items() if r["assessed"] and r["probability"] > r["tolerance"]]
    state = f"is past the tolerance for the {_listed(over)}" if over else "is within each tolerance"
    sentences = [f"The planned {answers['rate_mt_per_year']:.3g} Mt/yr {state}."]
    rate, limits = found["rate_mt_per_year"], _listed(found["limited_by"])
    if rate is None:
        least = found["searched_mt_per_year"][0]
        sentences.append(
            f"No rate is safe for the {limits}, down to the surrogate's least, {least:.3g} Mt/yr."
        )
    elif limits:
        sentences.append(f"The safe rate is {rate:.3g} Mt/yr, limited by the {limits}.")
    else:
        sentences.append(
            f"The safe rate is at least {rate:.3g} Mt/yr, the most that the surrogate covers."
        )
    if unseen := [k for k, risk in risks.items() if not risk["assessed"]]:
        sentences.append(f"Not assessed: the {_listed(unseen)}.")
    return " ".join(sentences)


def _listed(risks: list[str]) -> str:
    return " and the ".join(RISK_LABELS[risk] for risk in risks)
