"""What every model's network provides."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Literal

from torch import Tensor, nn

from raygcs.nn.config import NetworkConfig
from raygcs.nn.inputs import Inputs, Rows

# What the dimension-adaptive paper's two networks share of its recipe.
ADAPTIVE_PAPER: dict[str, Any] = {
    "saturation_transform": "logit",
    "pressure_transform": "reference",
    "lambda_r_saturation": 0.0,
    "lambda_z_saturation": 0.0,
    "lambda_r_pressure": 0.0,
    "lambda_z_pressure": 0.0,
    "batch_size": 64,
    "epochs": 200,
    "plateau": 10,
    "patience": 15,
    "keep_best": "rmse",
}


class Network(nn.Module, ABC):
    """`shape` is the grid's cell counts, then the number of times; `channels` is (static, time)."""

    TITLE: ClassVar[str]
    DEFAULTS: ClassVar[dict[str, Any]] = {}  # settings in which it differs from `Config`'s
    PAPER: ClassVar[dict[str, Any]] = {}  # its own part of the `paper` preset
    ANY_TIME: ClassVar[bool] = False  # each time's answer needs that time's channels alone
    NEEDS: ClassVar[Literal["parameters", "pairs"] | None] = None  # which not every dataset has
    out: nn.Module  # the last layer
    noise_shape: tuple[int, ...]  # of the random numbers that one case's dropout needs

    def __init__(
        self, config: NetworkConfig, shape: tuple[int, ...], channels: tuple[int, int], outputs: int
    ) -> None:
        super().__init__()
        self.config, self.shape, self.channels, self.outputs = config, shape, channels, outputs
        self.build()
        if config.features:  # it corrects a forecast, and starts from no correction
            for parameter in self.out.parameters():
                nn.init.normal_(parameter, std=1e-4)

    @abstractmethod
    def build(self) -> None:
        """Make the layers and set `out` and `noise_shape`."""

    @abstractmethod
    def begin(self, inputs: Inputs) -> list[Tensor]:
        """The layers before any dropout, which all Monte Carlo samples of a case share.

        Each result is stacked case on case, so that repeating it repeats the batch.
        """

    @abstractmethod
    def finish(self, begun: list[Tensor], rows: Rows, keep: Tensor | None) -> Tensor:
        """(row, *space, time, output). `keep` (case, *noise_shape) scales dropout's channels.

        It may empty `begun`, to free memory.
        """

    def forward(self, inputs: Inputs, noise: Tensor | None = None) -> Tensor:
        """`noise` is uniform, (case, *noise_shape). Without it nothing is dropped."""
        return self.finish(self.begin(inputs), inputs.rows, self.kept(noise))

    def kept(self, noise: Tensor | None) -> Tensor | None:
        rate = self.config.dropout
        return (noise >= rate) / (1 - rate) if noise is not None and rate else None

    def parts(self) -> dict[str, list[nn.Parameter]]:
        """The weights of each named part, from the input's side to the output's."""
        parts = {name: list(part.parameters()) for name, part in self.named_children()}
        parts["out"] = parts.pop("out")
        return {name: weights for name, weights in parts.items() if weights}

    @property
    def parameter_count(self) -> int:
        return sum(p.numel() for p in self.parameters())
