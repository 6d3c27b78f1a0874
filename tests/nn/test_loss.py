import numpy as np
import pytest
import torch

import raygcs
from raygcs.training.output_loss import output_losses

LAMBDAS = {
    "lambda_z_saturation": 0.3,
    "lambda_r_saturation": 0.7,
    "lambda_z_pressure": 0.2,
    "lambda_r_pressure": 1.1,
}


def equation_12(predicted, true, grid, lambda_z, lambda_r):
    """On one case's (time, z, r), cut to its reservoir."""

    def relative(ours, theirs):
        return np.linalg.norm(ours - theirs) / max(np.linalg.norm(theirs), 1e-3)

    z, r = grid.centres
    dz, dr = np.diff(z[: true.shape[1]])[:, None], np.diff(r)
    return (
        relative(predicted, true)
        + lambda_z * relative(np.diff(predicted, axis=1) / dz, np.diff(true, axis=1) / dz)
        + lambda_r * relative(np.diff(predicted, axis=2) / dr, np.diff(true, axis=2) / dr)
    )


@pytest.mark.parametrize("exact", [False, True])
def test_the_loss_is_equation_12_inside_each_reservoir_whatever_lies_outside(tiny_task, exact):
    task = tiny_task(exact=exact, loss_units="physical", **LAMBDAS)
    surrogate = raygcs.Surrogate(task.card())
    cases = [
        *task.train.subset([0, 1]),
        min(raygcs.open_dataset(), key=lambda c: c.rows),
        task.train[2],
    ]
    assert cases[2].rows == 1
    batch = surrogate.batch(cases, with_truth=True)
    output = torch.randn(*batch.active.shape, 24, 2, requires_grad=True, device=surrogate.device)
    losses = output_losses(surrogate, task.config, output, batch)

    weights = {"saturation": (0.3, 0.7), "pressure_buildup": (0.2, 1.1)}
    for i, (name, lambdas) in enumerate(weights.items()):
        physical = task.scalers[name].decode(output[..., i].detach()).cpu()
        for case, part, loss in zip(
            cases, physical.split(batch.inputs.rows.counts), losses[name], strict=True
        ):
            predicted, true = part[: case.rows].movedim(-1, 0).numpy(), case[name][:, : case.rows]
            assert loss.item() == pytest.approx(
                equation_12(predicted, true, case.grid, *lambdas), rel=1e-4
            )

    sum(losses.values()).sum().backward()
    assert output.grad.isfinite().all() and not output.grad[~batch.active].any()
