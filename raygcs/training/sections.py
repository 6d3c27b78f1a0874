"""The 2D runs that a surrogate of boxes may learn from."""

import numpy as np

from raygcs.data.dataset import Dataset
from raygcs.errors import InputError
from raygcs.schema.flat_box import OF_BOXES
from raygcs.simulation.grids import written
from raygcs.training.config import Config


def offered_sections(boxes: Dataset, given: Dataset | None) -> Dataset | None:
    """The training cases of `given`, or else of the boxes' own sections, less any that has the
    rock of a box that is held out."""
    if given is None:
        whole = boxes.whole.sections
        return whole.split("train") if whole else None
    if (boxes.grid.geometry, given.grid.geometry) != ("box", "section"):
        raise InputError(
            f"--sections adds sections to boxes, but {boxes.folder} holds {boxes.grid.geometry} "
            f"cases and {given.folder} {given.grid.geometry} cases."
        )
    if not given.grid.same_times(boxes.grid):
        raise InputError(
            f"{given.folder} has other report times than {boxes.folder}. Simulate both with the "
            "same injection_time and monitoring_time."
        )
    for name in sorted(set(given.inputs) ^ (set(boxes.inputs) - set(OF_BOXES))):
        raise InputError(f"Only one of {given.folder} and {boxes.folder} has {name}; both must.")
    held_out = boxes.whole.subset(np.flatnonzero(np.array(boxes.whole.splits) != "train"))
    return without_twins(given.split("train"), held_out)


def without_twins(sections: Dataset, boxes: Dataset) -> Dataset:
    """Runs of one seed and one realisation number share their random fields."""
    ours, theirs = sections.manifest.seeds, boxes.manifest.seeds
    if ours and theirs and ours.isdisjoint(theirs):
        return sections
    return sections.subset(np.flatnonzero(~np.isin(sections.realisations, boxes.realisations)))


def require_sections(config: Config, boxes: Dataset, offered: Dataset | None) -> None:
    twins, shape = boxes.sections, boxes.grid.shape if boxes.grid.geometry == "box" else (5, 16, 16)
    cure = f"`raygcs simulate paired --cases 200 --grid {written(shape)} --out DATA`"
    if config.uses_pairs and not twins:
        raise InputError(
            f"{config.model} with these settings needs a box and a section of each realisation, "
            f"which {boxes.folder} does not have. Make such pairs with {cure}."
        )
    if config.uses_sections and not offered:
        raise InputError(
            f"pretraining and lambda_sections need sections beside boxes, and {boxes.folder} has "
            f"none to train on. Give --sections, or make pairs with {cure}."
        )
    if config.uses_pairs and twins and offered and not twins.grid.matches(offered.grid):
        raise InputError(
            f"{offered.folder} has {offered.grid.unlike(twins.grid)}, and the pairs' sections have "
            f"{twins.grid}. Simulate the sections on that grid."
        )
