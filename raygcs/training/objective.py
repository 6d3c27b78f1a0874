"""The loss of a surrogate's output on a batch: for each case, and by name."""

from torch import Tensor

from raygcs.nn.config import LossConfig
from raygcs.nn.loss import field_loss, slope_weights
from raygcs.schema.variables import Target
from raygcs.surrogate.batch import Batch
from raygcs.surrogate.surrogate import Surrogate

# Pressure in a closed section or box is nearly uniform. Relative to its tiny gradient any error is
# huge, and a network would learn only to be flat. A radial aquifer keeps the published loss.
LEAST_STEP = 0.05


def field_losses(
    surrogate: Surrogate, config: LossConfig, output: Tensor, batch: Batch
) -> dict[Target, Tensor]:
    slopes, losses = slope_weights(batch.active, batch.centres), {}
    least_step = 0 if surrogate.grid.geometry == "radial" else LEAST_STEP
    for name, predicted in zip(surrogate.config.targets, output.float().unbind(-1), strict=True):
        scaler, true = surrogate.card.scalers[name], batch.truth[name]
        if config.loss_units == "physical":
            predicted = scaler.decode(predicted)
        else:
            true = scaler.encode(true)
        vertical, lateral = config.gradient_weights(name)
        lambdas = [vertical, *[lateral] * (len(slopes) - 1)]
        losses[name] = field_loss(
            predicted, true, slopes, batch.active, batch.inputs.rows, lambdas, least_step
        )
    return losses
