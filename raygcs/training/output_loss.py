"""The loss of a surrogate's output on a batch: for each case, and by name."""

import torch
from torch import Tensor

from raygcs.nn.config import LossConfig
from raygcs.nn.loss import NORM_FLOOR, field_loss, relative_l2, slope_weights
from raygcs.nn.transfer_loss import likelihood
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.batch import Batch
from raygcs.surrogate.surrogate import Surrogate

Losses = dict[str, Tensor]

# Pressure in a closed section or box is nearly uniform. Relative to its tiny gradient any error is
# huge, and a network would learn only to be flat. A radial aquifer keeps the published loss.
LEAST_STEP = 0.05


def output_losses(
    surrogate: Surrogate, config: LossConfig, output: Tensor, batch: Batch, times: int | None = None
) -> Losses:
    """The fields count up to the report `times`."""
    targets, scalers = surrogate.config.targets, surrogate.card.scalers
    scaled = Losses()
    if batch.corrector:
        predicted = surrogate.physical(output, batch)
    else:
        predicted = surrogate.decoded(output, bounded=False)
        scaled = dict(zip(targets, output.float().unbind(-1), strict=False))
    fields: Losses = {name: predicted.pop(name) for name in targets}
    if surrogate.config.likelihood:
        spreads, parts = output[..., :times, -len(targets) :].float().unbind(-1), []
        for name, spread in zip(targets, spreads, strict=True):
            ours = scaled[name] if scaled else scalers[name].encode(fields[name])
            error = (ours - scalers[name].encode(batch.truth[name]))[..., :times]
            parts.append(likelihood(error, spread, batch.active, batch.inputs.rows))
        found = {"likelihood": config.lambda_likelihood * torch.stack(parts).mean(dim=0)}
    else:
        found = field_losses(surrogate, config, fields, batch, times, scaled)
    for extra, ours in predicted.items():
        found[extra] = config.lambda_extras * _extra_error(extra, ours, batch)
    if config.lambda_physics:
        from raygcs.training.constraints import Constraints  # CoolProp is slow to import

        found["physics"] = config.lambda_physics * total(Constraints(batch).terms(fields))
    return found


def field_losses(
    surrogate: Surrogate,
    config: LossConfig,
    fields: Losses,
    batch: Batch,
    times: int | None = None,
    scaled: Losses | None = None,
) -> Losses:
    """Of `fields` in physical units. `scaled` spares encoding them, if they were decoded."""
    slopes, found = slope_weights(batch.active, batch.centres), Losses()
    least_step = 0 if surrogate.grid.geometry == "radial" else LEAST_STEP
    for name in surrogate.config.targets:
        scaler, ours, true = surrogate.card.scalers[name], fields[name], batch.truth[name]
        if config.loss_units == "scaled":
            ours, true = scaled[name] if scaled else scaler.encode(ours), scaler.encode(true)
        vertical, lateral = config.gradient_weights(name)
        lambdas = [vertical, *[lateral] * (len(slopes) - 1)]
        counted = ours[..., :times], true[..., :times]
        found[name] = field_loss(
            *counted, slopes, batch.active, batch.inputs.rows, lambdas, least_step
        )
    return found


def total(losses: Losses) -> Tensor:
    return torch.stack(list(losses.values())).sum(dim=0)


def _extra_error(name: str, predicted: Tensor, batch: Batch) -> Tensor:
    assert batch.corrector
    true = batch.truth[name]
    if VARIABLES[name].in_space:
        return relative_l2(predicted - true, true, batch.active.unsqueeze(-1), batch.inputs.rows)
    wrong = (predicted - true).flatten(1).square().sum(dim=1).clamp_min(1e-30).sqrt()
    return wrong / batch.corrector.size_of(name).clamp_min(NORM_FLOOR)
