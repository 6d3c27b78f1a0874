"""What an assessment was made from."""

from typing import Any

import numpy as np

from raygcs import __version__
from raygcs.site.answers import PERCENTILES
from raygcs.site.quantities import QUANTITIES
from raygcs.site.study import Study

ERROR = "relative_l2"


def provenance(study: Study, location: str) -> dict[str, Any]:
    surrogate, ensemble, site = study.surrogate, study.prior.ensemble, study.site
    card = surrogate.card
    split = next((name for name in ("test", "validation") if name in card.scores), None)
    scores = card.scores[split] if split else {}
    inputs = {}
    for name, distribution in ensemble.reservoirs.quantities.items():
        values = distribution.at(np.array(PERCENTILES) / 100).tolist()
        inputs[name] = {f"p{at}": value for at, value in zip(PERCENTILES, values, strict=True)} | {
            "unit": QUANTITIES[name].measure.label,
            "distribution": f"{'log-' * distribution.log}{distribution.shape}",
            "stated": name in site.stated,
        }
    return {
        "rate_mt_per_year": site.rate,
        "realisations": len(ensemble),
        "seed": ensemble.seed,
        "site_file": site.path.name,
        "logs": [log.path.name for _, log in site.logs],
        "inputs": inputs,
        "surrogate": {
            "model": location,
            "network": card.config.model,
            "geometry": card.grid.geometry,
            "grid": list(card.grid.shape),
            "data_fingerprint": card.data_fingerprint,
            "calibration_cases": surrogate.calibration.cases,
            "scored_on": split,
            ERROR: {
                k: scores[f"{k}_{ERROR}"] for k in card.config.targets if f"{k}_{ERROR}" in scores
            },
        },
        "version": __version__,
    }
