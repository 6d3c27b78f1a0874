"""The stages of `assess`: study the site on the pool, verify in Flow, write and log."""

import json
import warnings
from collections import deque
from pathlib import Path
from typing import Any

from raygcs.cluster.sampling import actor_pool
from raygcs.cluster.session import connected
from raygcs.cluster.tasks import map_unordered
from raygcs.files import staged
from raygcs.report.assessment_page import write_assessment_page
from raygcs.report.page import PAGE
from raygcs.site import answers
from raygcs.site.arrays import arrays_of
from raygcs.site.caveats import caveats
from raygcs.site.fitting import count_outside
from raygcs.site.forecaster import Forecaster
from raygcs.site.observations import Observations
from raygcs.site.provenance import provenance
from raygcs.site.realisations import Ensemble
from raygcs.site.study import Study
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run

JSON, NETCDF = "assessment.json", "assessment.nc"


def write_assessment(
    surrogate: Surrogate,
    location: str,
    ensemble: Ensemble,
    outside: int,
    observations: Observations | None,
    verify: int,
    folder: Path,
) -> dict[str, Any]:
    site, count = ensemble.reservoirs.site, len(ensemble)
    with connected(), Run.create(site.name, None).running() as run:
        with actor_pool(surrogate, count) as pool:
            study = Study(Forecaster(surrogate, pool), ensemble, observations)
            if observations:
                updated = study.forecast.ensemble.cases()
                outside = count_outside(
                    site, surrogate, updated, count, "Matched to its history, it"
                )
            ladder, sections = study.ladder(), study.sections()
        result: dict[str, Any] = {"site": site.name} | answers.forecast_answers(study)
        result |= answers.decisions(study, ladder, sections) | {"verification": None}
        if verify:  # the pool's CPUs are free again
            runs = study.verified(verify, lambda work, cases: map_unordered(work, deque(cases)))
            result["verification"] = answers.verified_answers(study, runs)
        result["warnings"] = caveats(study, result, outside)
        result |= provenance(study, location) | {"run_id": run.id}

        arrays = arrays_of(study)
        with staged(folder) as draft:
            write_assessment_page(draft, site, result, arrays)
            (draft / JSON).write_text(
                json.dumps(result, indent=1, allow_nan=False), encoding="utf-8"
            )
            arrays.to_netcdf(draft / NETCDF, engine="h5netcdf")
        run.log_parameters(
            {"site": site.path, "model": location, "realisations": count, "seed": ensemble.seed}
        )
        for name in result["without_surrogate_error"]:
            run.log_scores(name, result[name])
        run.log_json("assessment", result)
    for caveat in result["warnings"]:
        warnings.warn(caveat, stacklevel=3)
    return result | {"report": str(folder / PAGE)}
