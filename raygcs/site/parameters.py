"""A site's values in the terms of a prior, whose reservoirs surrogates are trained on."""

from collections.abc import Mapping

import numpy as np

from raygcs.physics.fluids import HEAD, water_density
from raygcs.physics.rock import porosity_from_permeability
from raygcs.schema.grid import Geometry
from raygcs.site.description import SIDES, Site
from raygcs.site.quantities import QUANTITIES

ATMOSPHERE = 1.013  # bar
POROSITY_CORRELATION = 0.7  # with ln k, as in the prior of boxes
# A site's names for what a surrogate's ranges are of.
SITE_NAMES = {each.parameter: name for name, each in QUANTITIES.items() if each.parameter} | {
    "mean_perm": "permeability",
    "aquifer_perm": "permeability",
    "aquifer_porosity": "porosity",
    "log_perm_std": "heterogeneity",
    "log_perm_variance": "heterogeneity squared",
    "porosity_variance": "porosity_std squared",
    "length_r": "length_h",
    "extent along r": "radius",
    "initial_pressure": "pressure",
    "limit_ratio": "fracture pressure over pressure",
    "porosity_shift": "porosity above the usual one for its permeability",
}


def parameters(site: Site, geometry: Geometry, values: Mapping[str, float]) -> dict[str, float]:
    """With the values themselves, and the depth and thickness of the whole model.

    A well is held at the fracture pressure, which lies above what it is allowed.
    """
    above = values["thickness"] * (values.get("layers", 1) - 1)
    pressure = values.get("pressure") or ATMOSPHERE + values["pressure_gradient"] * values["depth"]
    if above:
        state = np.array(pressure), values["temperature"], values["salinity"]
        pressure -= above * HEAD * float(water_density(*state))
    found = dict(values) | {
        "rate": site.rate,
        "model_top": values["depth"] - above,
        "model_thickness": values["thickness"] + above,
        "initial_pressure": pressure,
        "limit_ratio": values["fracture_gradient"] * (values["depth"] - above) / pressure,
    }
    return found | (_of_radial(values) if geometry == "radial" else _of_box(site, found))


def _of_radial(values: Mapping[str, float]) -> dict[str, float]:
    usual = float(porosity_from_permeability(np.array(values["permeability"])))
    return {
        "mean_perm": values["permeability"],
        "porosity_shift": values["porosity"] - usual,
        "log_perm_std": values["heterogeneity"],
        "length_r": values["length_h"],
    }


def _of_box(site: Site, values: Mapping[str, float]) -> dict[str, float]:
    return (
        {each.parameter: values[name] for name, each in QUANTITIES.items() if each.parameter}
        | {f"open_{side}": float(side not in site.closed_sides) for side in SIDES}
        | dict.fromkeys(("nugget", "initial_saturation", "fractures"), 0.0)
        | {
            "thickness": values["model_thickness"],
            "aquifer_perm": values["permeability"],
            "aquifer_porosity": values["porosity"],
            "log_perm_variance": values["heterogeneity"] ** 2,
            "porosity_variance": values["porosity_std"] ** 2,
            "porosity_correlation": POROSITY_CORRELATION,
        }
    )
