"""A study's series, maps and realisations, labelled."""

import numpy as np
import xarray as xr

from raygcs.data.labelled import coordinates
from raygcs.schema.retiming import at_days
from raygcs.schema.variables import DERIVED, Variable
from raygcs.site.answers import PERCENTILES
from raygcs.site.quantities import QUANTITIES
from raygcs.site.risks import EVENTS
from raygcs.site.study import Study

SERIES = DERIVED | {
    "review_area": Variable("area of review", "km2"),
    "well_buildup": Variable("highest bottom-hole build-up", "bar"),
    "stored_mass": Variable("CO₂ in the model", "Mt"),
    "seal_saturation": Variable("highest CO₂ saturation in the seal", "1"),
}
MAPS = {
    "plume": "probability of CO₂ in the column",
    "review": "probability of build-up above the review pressure",
    "seal": "probability of CO₂ in the seal",
}


def arrays_of(study: Study) -> xr.Dataset:
    forecast, grid = study.forecast, at_days(study.view.grid, study.meter.days)
    found = coordinates(grid).drop_vars(["z", "z_edges", "well"], errors="ignore")
    found = found.assign_coords(
        percentile=list(PERCENTILES), realisation=range(len(forecast.ensemble))
    )

    def add(name: str, dims: tuple[str, ...], values: np.ndarray, label: str, unit: str) -> None:
        found[name] = dims, values.astype(np.float32), {"long_name": label, "units": unit}

    versions = {"": forecast.with_error, "_without_error": forecast.outcomes}
    versions |= {"_before_match": study.prior.with_error} if study.observations else {}
    for name, each in ((k, each) for k, each in SERIES.items() if k in forecast.outcomes):
        for suffix, outcomes in versions.items():
            percentiles = np.percentile(outcomes[name], PERCENTILES, axis=0)
            add(name + suffix, ("percentile", "time"), percentiles, each.label, each.unit)
        add(f"{name}_each", ("realisation", "time"), forecast.outcomes[name], each.label, each.unit)
    for name, label in MAPS.items():
        if (marked := forecast.outcomes.get(f"{name}_map")) is not None:
            add(f"{name}_probability", ("time", *grid.axes[1:]), marked.mean(axis=0), label, "1")
            ever = marked.any(axis=1).mean(axis=0)
            add(f"{name}_probability_ever", grid.axes[1:], ever, f"{label} at any time", "1")
    for risk, loads in study.loads(forecast.with_error).items():
        add(f"{risk}_load", ("realisation",), loads, f"above 1 if: {EVENTS[risk]}", "1")
    values = forecast.ensemble.reservoirs.values(forecast.ensemble.scores)
    for name in forecast.ensemble.reservoirs.varied:
        unit = QUANTITIES[name].measure.unit.removeprefix("salt") or "1"
        add(name, ("realisation",), values[name], name, unit)
    if seen := study.observations:
        gauges = [
            f"{probe.well.name}, {probe.reading} at {probe.depth:,g} m" for probe in seen.probes
        ]
        found["gauge"] = "observation", np.array(gauges, object)
        add(
            "observed_time",
            ("observation",),
            np.array([p.day for p in seen.probes]),
            "time",
            "days",
        )
        units = ["fraction" if probe.reading == "saturation" else "bar" for probe in seen.probes]
        found["observed_unit"] = "observation", np.array(units, object)
        add("observed", ("observation",), seen.values, "observed value", "as observed_unit")
        for stage, made in (("before", study.prior), ("after", forecast)):
            readings = np.percentile(made.outcomes["readings"][:, study.seen], PERCENTILES, axis=0)
            label = f"reading {stage} the match"
            add(
                f"reading_{stage}",
                ("percentile", "observation"),
                readings,
                label,
                found["observed"].units,
            )
    x, y = study.view.origin.tolist()
    return found.assign_attrs(site=study.site.name, origin_x_m=x, origin_y_m=y)
