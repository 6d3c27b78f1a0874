"""A training step's loss, by name."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from raygcs.nn import transfer_loss
from raygcs.nn.bayesian import Bayesian
from raygcs.schema.case import Case
from raygcs.surrogate.arithmetic import for_training
from raygcs.surrogate.batch import Batch
from raygcs.surrogate.sampling import WEIGHT_STREAM, dropout_noise
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.lessons import Lesson
from raygcs.training.output_loss import Losses, field_losses, output_losses, total
from raygcs.training.task import Task

Pass = tuple[Batch, Any]  # and the network's output, or its `Routes`


class Objective(nn.Module):
    """A module, so that data-parallel training sees all of a step's passes as one."""

    def __init__(self, surrogate: Surrogate, task: Task) -> None:
        super().__init__()
        self.network, self._surrogate, self._config = surrogate.network, surrogate, task.config
        self._values = len(task.train) * math.prod(surrogate.grid.shape) * len(surrogate.grid.time)

    def forward(self, lesson: Lesson) -> Losses:
        """This worker's part in each weighted term's mean over the whole batch."""
        config, found = self._config, Losses()
        if isinstance(self.network, Bayesian):
            self.network.redraw((config.seed, lesson.step, WEIGHT_STREAM))
            tempered = config.lambda_kl * self.network.divergence() / self._values
            found["kl"] = tempered.expand(len(lesson.slots))
        if lesson.cases:
            boxes = self._pass(lesson.cases, lesson, config.uses_routes)
            found |= self._own_losses(boxes, lesson)
        if lesson.twins:
            found |= self._pair_losses(
                boxes, self._pass(lesson.twins, lesson, config.uses_routes), lesson
            )
        if lesson.sections:
            losses = self._own_losses(self._pass(lesson.sections, lesson, False), lesson)
            found["sections"] = (config.lambda_sections if lesson.cases else 1) * total(losses)
        return {name: by_case.sum() / config.batch_size for name, by_case in found.items()}

    def _pass(self, cases: list[Case], lesson: Lesson, routes: bool) -> Pass:
        surrogate = self._surrogate
        batch = surrogate.batch(cases, with_truth=True)
        keys = ((self._config.seed, lesson.step, slot) for slot in lesson.slots)
        with for_training(surrogate.config.precision, surrogate.device):
            options = {"routes": True} if routes else {}
            return batch, self.network(batch.inputs, dropout_noise(surrogate, keys), **options)

    def _own_losses(self, done: Pass, lesson: Lesson) -> Losses:
        return output_losses(self._surrogate, self._config, _own(done), done[0], lesson.times)

    def _pair_losses(self, boxes: Pass, twins: Pass, lesson: Lesson) -> Losses:
        config, surrogate, found = self._config, self._surrogate, Losses()
        if config.lambda_contrastive:
            latents = twins[1].latent, boxes[1].latent
            apart = transfer_loss.contrastive(*latents, lesson.slots, config.margin)
            found["contrastive"] = config.lambda_contrastive * apart
        if config.lambda_crossing:
            both = (
                field_losses(surrogate, config, surrogate.decoded(routes.crossed, False), batch)
                for (_, routes), (batch, _) in ((twins, boxes), (boxes, twins))
            )
            found["crossing"] = config.lambda_crossing * torch.stack(list(map(total, both))).mean(
                dim=0
            )
        if config.lambda_projection:
            (of_box, size), (of_section, _) = map(self._profiles, (boxes, twins))
            gaps = {k: transfer_loss.projection(of_box[k], of_section[k], size[k]) for k in size}
            found["projection"] = config.lambda_projection * total(gaps) / len(gaps)
        return found

    def _profiles(self, done: Pass) -> tuple[Losses, Losses]:
        """Of the predicted fields, and of the true ones."""
        batch, targets = done[0], list[str](self._config.targets)
        rows, predicted = batch.inputs.rows, self._surrogate.physical(_own(done), batch)
        pores = rows.stacked(case.pore_volumes for case in batch.cases).float()
        ours, true = (
            {name: transfer_loss.profile(fields[name], pores, rows) for name in targets}
            for fields in (predicted, batch.truth)
        )
        return ours, true


def _own(done: Pass) -> Tensor:
    return done[1] if isinstance(done[1], Tensor) else done[1].own
