"""The baselines' training: python -m benchmarks.plain_training NETWORK DATA EPOCHS

An ordinary loop with the published recipe. Its dense inputs are built before the clock starts,
and it gets the memory setting that importing raygcs gives torch.
"""

import json
import sys
import time

import raygcs  # isort: skip
import torch
from torch import Tensor, nn

from benchmarks import yardstick
from raygcs.data.dataset import Dataset
from raygcs.surrogate.batch import make_batch
from raygcs.training.config import with_preset
from raygcs.training.task import Task

CONFIG = with_preset("paper", ("benchmark", {"targets": ["saturation"]}))
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")


class NeuralOperatorFNO(nn.Module):
    """The same width, layers and kept frequencies. It gets no padding, which saves it a third."""

    def __init__(self) -> None:
        super().__init__()
        from neuralop.models import FNO

        self.fno = FNO(
            n_modes=(20, 20, 18),  # it counts both signs, and keeps n/2 + 1 on the last axis
            in_channels=12,
            out_channels=1,
            hidden_channels=36,
            n_layers=6,
            lifting_channel_ratio=1,
            projection_channel_ratio=128 / 36,
            use_channel_mlp=False,
            positional_embedding=None,
            non_linearity=torch.relu,
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.fno(x.movedim(-1, 1).contiguous())[:, 0]


def dense(task: Task, cases: Dataset) -> tuple[Tensor, Tensor, Tensor]:
    """Inputs (case, z, r, t, 12), truth (case, z, r, t) and the mask (case, z, r, 1)."""
    batch = make_batch(list(cases), task.scalers, True, CONFIG.targets, DEVICE)
    shape = (len(cases), *cases.grid.shape, len(cases.grid.time))
    static = batch.inputs.static.view(*shape[:3], 1, -1).expand(*shape, -1)
    inputs = torch.cat([static, batch.inputs.time.expand(*shape, 1)], dim=-1)
    return inputs, batch.truth["saturation"].view(shape), batch.active.view(*shape[:3], 1)


def loss(predicted: Tensor, true: Tensor, active: Tensor, spacings: list[Tensor]) -> Tensor:
    def relative(error: Tensor, reference: Tensor, weight: Tensor) -> Tensor:
        wrong, size = ((field * weight).flatten(1).norm(dim=1) for field in (error, reference))
        return wrong / size.clamp_min(1e-3)

    error = predicted - true
    total = relative(error, true, active)
    for axis, spacing in enumerate(spacings, 1):
        weight = active.narrow(axis, 1, len(spacing)) / spacing.view(-1, *[1] * (3 - axis))
        total = total + 0.01 * relative(error.diff(dim=axis), true.diff(dim=axis), weight)
    return total.mean()


def main(name: str, data: str, epochs: str) -> None:
    task = Task.prepare(CONFIG, raygcs.open_dataset(data))
    train, validation = dense(task, task.train), dense(task, task.validation)
    spacings = [torch.tensor(axis).float().diff().to(DEVICE) for axis in task.train.grid.centres]
    network = (NeuralOperatorFNO() if name == "neuraloperator" else yardstick.build(name)).to(
        DEVICE
    )
    optimiser = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=1e-4)
    seconds = []
    for _ in range(int(epochs)):
        started = time.perf_counter()
        network.train()
        for chosen in torch.randperm(len(task.train)).split(CONFIG.batch_size):
            inputs, true, active = (tensor[chosen] for tensor in train)
            loss(network(inputs), true, active, spacings).backward()
            optimiser.step()
            optimiser.zero_grad()
        with torch.inference_mode():
            loss(network.eval()(validation[0]), *validation[1:], spacings).item()
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"epoch_seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
