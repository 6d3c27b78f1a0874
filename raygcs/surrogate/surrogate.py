"""A network with its scalers: cases in, physical units out."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from raygcs.errors import InputError
from raygcs.files import staged
from raygcs.nn.models import network_class
from raygcs.schema.case import Case
from raygcs.schema.grid import Grid
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate import CARD, WEIGHTS, sampling
from raygcs.surrogate.batch import Batch, make_batch
from raygcs.surrogate.card import Card
from raygcs.surrogate.channels import scaled_inputs, static_channels, time_channels

if TYPE_CHECKING:
    import xarray as xr

# Cells × times in one forward pass: what stays in a CPU's cache, or fills a GPU.
PASS_VALUES = {"cpu": 80_000, "cuda": 4_000_000}

Fields = dict[str, np.ndarray]  # (time, *space) by name


class Surrogate:
    def __init__(self, card: Card, device: torch.device | None = None) -> None:
        """With untrained weights, on a GPU if this process sees one."""
        self.card, self.config, self.grid = card, card.config, card.grid
        self.device = device or torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.inputs, shape = scaled_inputs(card.scalers), (*self.grid.shape, len(self.grid.time))
        channels = len(static_channels(self.grid, self.inputs)), len(time_channels(self.inputs))
        build = network_class(self.config.model)
        self.network = build(self.config, shape, channels, len(self.config.targets))
        self.network.to(self.device).eval()

    @classmethod
    def trained(
        cls, card: Card, weights: dict[str, Tensor], device: torch.device | None = None
    ) -> "Surrogate":
        surrogate = cls(card, device)
        surrogate.network.load_state_dict(weights)
        return surrogate

    def weights(self) -> dict[str, Tensor]:
        """On the CPU, where any process can take them."""
        return {name: value.cpu() for name, value in self.network.state_dict().items()}

    @classmethod
    def load(cls, folder: Path) -> "Surrogate":
        if not (folder / CARD).is_file():
            cause = f"it has no {CARD}" if folder.exists() else "it does not exist"
            raise InputError(f"{folder} is not a surrogate: {cause}. Make one with `raygcs train`.")
        surrogate = cls(Card.read(folder / CARD))
        try:
            surrogate.network.load_state_dict(load_file(folder / WEIGHTS))
        except (OSError, SafetensorError, RuntimeError) as error:
            cause = " ".join(str(error).split())[:200]
            raise InputError(f"{folder / WEIGHTS} is damaged ({cause}). Restore it.") from None
        return surrogate

    def save(self, folder: Path) -> None:
        with staged(folder) as draft:
            draft.mkdir()
            save_file(self.network.state_dict(), draft / WEIGHTS)
            (draft / CARD).write_text(self.card.model_dump_json(indent=1), encoding="utf-8")
            (draft / WEIGHTS).chmod((draft / CARD).stat().st_mode)  # safetensors makes it private

    def predict(self, case: Case) -> "xr.Dataset":
        """The fields of one case, in physical units and NaN outside the reservoir."""
        from raygcs.data.labelled import labelled  # training workers never need xarray

        ((_, fields),) = self.predict_many([case])
        return labelled(case, fields)

    def uncertainty(
        self, case: Case, samples: int = 1000, level: float = 0.95, seed: int = 0
    ) -> "xr.Dataset":
        """MC dropout in this process: each field's mean, spread and uncalibrated interval."""
        sampling.check_request(self, samples, level, seed)
        parts = (sampling.sample(self, case, seed, block) for block in sampling.blocks(samples))
        return sampling.bands(self, case, parts, level)

    def predict_many(self, cases: Iterable[Case]) -> Iterator[tuple[Case, Fields]]:
        remaining = iter(cases)
        while group := list(islice(remaining, self.cases_per_pass)):
            with torch.inference_mode(), self.autocast():
                batch = self.batch(group)
                fields = self.physical(self.network(batch.inputs)).cpu().numpy()
            parts = np.split(fields, batch.inputs.rows.starts[1:])
            yield from ((case, self.on_grid(part)) for case, part in zip(group, parts, strict=True))

    @property
    def cases_per_pass(self) -> int:
        values = int(np.prod(self.grid.shape)) * len(self.grid.time)
        return max(1, PASS_VALUES[self.device.type] // values)

    def require_grid(self, grid: Grid, place: object = "the case") -> None:
        if not self.grid.matches(grid):
            raise InputError(
                f"{place} has {grid.unlike(self.grid)}; the surrogate serves only its training "
                f"grid of {self.grid}. Train one on this grid."
            )

    def require_inputs(self, names: Collection[str], place: object = "the case") -> None:
        given = scaled_inputs(names)
        if missing := [name for name in self.inputs if name not in given]:
            raise InputError(f"{place} lacks {', '.join(missing)}, which the surrogate needs.")
        if extra := [name for name in given if name not in self.inputs]:
            raise InputError(
                f"{place} has {', '.join(extra)}, which the surrogate was trained without and "
                "would ignore. Leave that out, or train one on such cases."
            )

    def batch(self, cases: Sequence[Case], with_truth: bool = False) -> Batch:
        for case in cases:
            if case.grid != self.grid:
                self.require_grid(case.grid)
            self.require_inputs(case.values)
        truth = self.config.targets if with_truth else ()
        return make_batch(cases, self.card.scalers, self.config.exact, truth, self.device)

    def autocast(self) -> torch.autocast:
        wanted = self.config.precision
        native = self.device.type == "cuda" and torch.cuda.is_bf16_supported(False)
        enabled = wanted == "bfloat16" or (wanted == "auto" and native)
        return torch.autocast(self.device.type, torch.bfloat16, enabled=enabled)

    def physical(self, output: Tensor) -> Tensor:
        """The network's (..., target) in physical units, within each field's bounds."""
        fields = [
            self.card.scalers[name].decode(scaled).clamp(VARIABLES[name].low, VARIABLES[name].high)
            for name, scaled in zip(self.config.targets, output.float().unbind(-1), strict=True)
        ]
        return torch.stack(fields, dim=-1)

    def on_grid(self, values: np.ndarray) -> Fields:
        """One case's (row, *space, time, target) as fields on the whole grid."""
        fields = np.zeros((values.shape[-1], len(self.grid.time), *self.grid.shape), np.float32)
        fields[:, :, : len(values)] = np.moveaxis(values, (-1, -2), (0, 1))
        return dict(zip(self.config.targets, fields, strict=True))

    def record_scores(self, split: str, scores: dict[str, float]) -> None:
        self.card = self.card.model_copy(update={"scores": self.card.scores | {split: scores}})

    def describe(self) -> dict[str, Any]:
        card = self.card
        return {
            "network": self.config.model,
            "parameters": self.network.parameter_count,
            "targets": list(self.config.targets),
            "geometry": self.grid.geometry,
            "grid": list(self.grid.shape),
            "times": len(self.grid.time),
            "config": self.config.model_dump(mode="json") | card.training,
            "data_fingerprint": card.data_fingerprint,
            "scores": card.scores,
            "version": card.version,
        }
