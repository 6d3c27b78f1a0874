"""The loss of a surrogate's output on a batch: for each case, and by name."""

from torch import Tensor

from raygcs.nn.config import LossConfig
from raygcs.nn.loss import NORM_FLOOR, field_loss, relative_l2, slope_weights
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate.batch import Batch
from raygcs.surrogate.surrogate import Surrogate

# Pressure in a closed section or box is nearly uniform. Relative to its tiny gradient any error is
# huge, and a network would learn only to be flat. A radial aquifer keeps the published loss.
LEAST_STEP = 0.05


def output_losses(
    surrogate: Surrogate, config: LossConfig, output: Tensor, batch: Batch
) -> dict[str, Tensor]:
    """For each of the surrogate's outputs."""
    targets, rows = surrogate.config.targets, batch.inputs.rows
    if batch.corrector:
        predicted = surrogate.physical(output, batch)
    else:
        predicted = dict(zip(targets, output.float().unbind(-1), strict=True))
    slopes, found = slope_weights(batch.active, batch.centres), dict[str, Tensor]()
    least_step = 0 if surrogate.grid.geometry == "radial" else LEAST_STEP
    for name in targets:
        scaler, ours, true = surrogate.card.scalers[name], predicted.pop(name), batch.truth[name]
        if config.loss_units == "physical":
            ours = ours if batch.corrector else scaler.decode(ours)
        else:
            ours, true = scaler.encode(ours) if batch.corrector else ours, scaler.encode(true)
        vertical, lateral = config.gradient_weights(name)
        lambdas = [vertical, *[lateral] * (len(slopes) - 1)]
        found[name] = field_loss(ours, true, slopes, batch.active, rows, lambdas, least_step)
    for extra, ours in predicted.items():
        found[extra] = config.lambda_extras * _extra_error(extra, ours, batch)
    return found


def _extra_error(name: str, predicted: Tensor, batch: Batch) -> Tensor:
    assert batch.corrector
    true = batch.truth[name]
    if VARIABLES[name].in_space:
        return relative_l2(predicted - true, true, batch.active.unsqueeze(-1), batch.inputs.rows)
    wrong = (predicted - true).flatten(1).square().sum(dim=1).clamp_min(1e-30).sqrt()
    return wrong / batch.corrector.size_of(name).clamp_min(NORM_FLOOR)
