"""The report of `raygcs assess`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from raygcs.comparison.tables import Row, Table
from raygcs.report import assessment_charts as charts
from raygcs.report.assessment_words import ANSWER_LABELS, RISK_LABELS, chance, percent, verdict
from raygcs.report.page import write_page
from raygcs.report.site_maps import probability_maps
from raygcs.site.description import Site
from raygcs.site.risks import EVENTS

Answers = Mapping[str, Any]
PAIRS, LEAST_INDEX = 3, 0.005  # shown for each answer
PAPERS_PAIR = "anisotropy × entry_pressure"


def write_assessment_page(folder: Path, site: Site, answers: Answers, arrays: xr.Dataset) -> None:
    makers = (_forecast, _risks, _legacy_wells, _front, _interactions, _gap, _gap_by_quantity)
    tables = {
        make.__name__[1:]: Table(make.__name__[1:], make(answers))
        for make in (*makers, _history, _monitoring, _verification, _verified_risks, _inputs)
    }
    verified = (answers["verification"] or {}).get("runs")
    figures = {
        "forecasts": charts.forecasts(arrays, answers["inputs"]["injection_time"]["p50"]),
        "maps": probability_maps(site, arrays),
        "front": answers["safe_rate"] and charts.front(answers),
        "indices": answers["sensitivity"] and charts.indices(answers["sensitivity"]),
        "matches": answers["history"] and charts.matches(arrays),
        "flow": verified and charts.against_flow(answers["verification"]),
    }
    values = {"answers": answers, "verdict": verdict(answers), "figures": figures}
    write_page(folder, "assessment.html", tables.values(), shown=tables, **values)


def _percentiles(found: Answers, prefix: str = "") -> Row:
    return {f"{prefix}P{at}": found[f"p{at}"] for at in (10, 50, 90)}


def _forecast(answers: Answers) -> list[Row]:
    return [
        {"answer": ANSWER_LABELS[name]}
        | _percentiles(answers[name])
        | {"surrogate's error, ±": answers["surrogate_error_95"].get(name)}
        | _percentiles(plain, "geology alone, ")
        for name, plain in answers["without_surrogate_error"].items()
    ]


def _risks(answers: Answers) -> list[Row]:
    rows = []
    for name, risk in answers["risks"].items():
        rows.append({"risk": EVENTS[name], "probability": chance(risk).partition(":")[0]})
        if risk["assessed"]:
            rows[-1]["tolerance"] = percent(risk["tolerance"])
            rows[-1]["geology alone"] = percent(risk["without_surrogate_error"])
    return rows


def _legacy_wells(answers: Answers) -> list[Row]:
    wells = sorted(answers["risks"]["legacy_well"]["wells"].items(), key=lambda w: -(w[1] or 0))
    return [
        {"legacy well": name, "reached in": "not assessed" if share is None else percent(share)}
        for name, share in wells
    ]


def _front(answers: Answers) -> list[Row]:
    return [
        {"rate (Mt/yr)": point["rate_mt_per_year"], "stored (Mt)": point["stored_mt"]}
        | {label: point[k] for k, label in ({"any": "any"} | RISK_LABELS).items() if k in point}
        | {"on the front": "yes" if point["efficient"] else "no"}
        for point in (answers["safe_rate"] or {}).get("front", [])
    ]


def _interactions(answers: Answers) -> list[Row]:
    return [
        {"answer": ANSWER_LABELS[name], "pair": pair} | {k: f"{v:.3f}" for k, v in index.items()}
        for name, found in answers["sensitivity"].items()
        for place, (pair, index) in enumerate(found["pairs"].items())
        if (place < PAIRS and index["index"] > LEAST_INDEX) or pair == PAPERS_PAIR
    ]


def _gap(answers: Answers) -> list[Row]:
    found = answers["sections"]
    return [
        {"answer": ANSWER_LABELS[name]}
        | _percentiles(box, "3D, ")
        | _percentiles(found["sections"][name], "2D, ")
        for name, box in found.get("boxes", {}).items()
        if name != "area_of_review_km2"
    ]


def _gap_by_quantity(answers: Answers) -> list[Row]:
    rows = []
    for name, flat in answers["sections"].get("sensitivity", {}).items():
        whole = answers["sensitivity"].get(name, {}).get("total", {})
        pairs = {k: (each["index"], flat["total"][k]["index"]) for k, each in whole.items()}
        for quantity in sorted(pairs, key=lambda k: -abs(pairs[k][0] - pairs[k][1]))[:PAIRS]:
            box, section = pairs[quantity]
            shares = {"3D": box, "2D": section, "gap": box - section}
            row = {"answer": ANSWER_LABELS[name], "quantity": quantity}
            rows.append(row | {key: f"{share:.2f}" for key, share in shares.items()})
    return rows


def _history(answers: Answers) -> list[Row]:
    found, inputs = answers["history"] or {"before": {}}, answers["inputs"]
    return [
        {"of": ANSWER_LABELS.get(name) or f"{name} ({inputs[name]['unit']})".removesuffix(" ()")}
        | _percentiles(before, "before, ")
        | _percentiles(found["after"][name], "after, ")
        for name, before in found["before"].items()
    ]


def _monitoring(answers: Answers) -> list[Row]:
    found = answers["monitoring"]
    alone = {"name": "the injectors' gauges alone", "removes": found["injectors_alone"]}
    return [
        {"well": each["name"]}
        | {f"{a} (m)": round(each[f"{a}_m"]) for a in "xy" if f"{a}_m" in each}
        | {
            ANSWER_LABELS[k].partition(" as ")[0].lower(): percent(v)
            for k, v in each["removes"].items()
        }
        for each in (*found["candidates"], alone)
    ]


def _verification(answers: Answers) -> list[Row]:
    return [
        {
            "answer": ANSWER_LABELS[name],
            "mean excess over Flow": f"{found['mean_excess']:+.1%}",
            "worst": f"{found['worst_excess']:+.1%}",
            "within the 95% interval": None
            if (held := found["within_interval"]) is None
            else percent(held),
        }
        for name, found in (answers["verification"] or {}).get("answers", {}).items()
    ]


def _verified_risks(answers: Answers) -> list[Row]:
    return [
        {"runs in which": EVENTS[name], "by the surrogate": counts["surrogate"]}
        | {"by Flow": counts["flow"], "by Flow alone": counts["missed"]}
        for name, counts in (answers["verification"] or {}).get("risks", {}).items()
    ]


def _inputs(answers: Answers) -> list[Row]:
    return [
        {"quantity": name, "unit": found["unit"], "distribution": found["distribution"]}
        | (
            {"P10": None, "P50": found["p50"]}
            if found["distribution"] == "fixed"
            else _percentiles(found)
        )
        | {"P90": None if found["distribution"] == "fixed" else found["p90"]}
        | {"source": "the site's file" if found["stated"] else "assumed"}
        for name, found in answers["inputs"].items()
    ]
