"""The dimension-adaptive network's answers in the other geometry: 2D to 3D, and 3D to 2D."""

from typing import TYPE_CHECKING

import numpy as np
import torch

from raygcs.errors import InputError
from raygcs.nn.ensemble import members_of
from raygcs.schema.case import Case
from raygcs.schema.grid import Geometry, Grid
from raygcs.surrogate.batch import as_stored

if TYPE_CHECKING:
    from raygcs.surrogate.surrogate import Fields, Surrogate


def other_grid(surrogate: Surrogate, given: Grid, wanted: Geometry) -> Grid:
    sections = surrogate.card.sections
    if not (sections and sections.crossed and {given.geometry, wanted} == {"section", "box"}):
        raise InputError(
            f"The surrogate cannot answer for a {given.geometry} case in the geometry {wanted}. "
            "Only a dim_adaptive trained on pairs turns sections and boxes into each other."
        )
    return surrogate.grid if wanted == "box" else sections.grid


def crossed(surrogate: Surrogate, case: Case, wanted: Geometry) -> tuple[Case, Fields]:
    """With a case that has the other grid and no rock."""
    grid = other_grid(surrogate, case.grid, wanted)
    with torch.inference_mode(), surrogate.answering():
        inputs = surrogate.batch([case]).inputs
        scaled = [each(inputs, routes=True).crossed for each in members_of(surrogate.network)]
        found = surrogate.decoded(torch.stack(scaled).mean(dim=0))
    other = Case(grid, {"active": np.ones(grid.shape, bool)}, case.realisation)
    return other, {k: as_stored(other, k, values.cpu().numpy()) for k, values in found.items()}
