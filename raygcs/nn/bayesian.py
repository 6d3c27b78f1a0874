"""Bayes by Backprop (eq. 17 and 18 of the dimension-adaptive paper) around any network.

    q(w) = N(μ, σ²),  σ = softplus(ρ);    p(w) = π N(0, σ₁²) + (1 − π) N(0, σ₂²)

The network's own weights are μ. Normalisation layers keep plain weights.
"""

import math
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.func import functional_call

from raygcs.nn.batch_norm import BatchNorm
from raygcs.nn.inputs import Inputs
from raygcs.nn.network import Network

FIRST_SPREAD, LEAST_SIZE = 0.05, 0.02  # σ starts at this share of a layer's weights' size


class Bayesian(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network, self.noise_shape = network, network.noise_shape
        self._names = [
            name
            for name, _ in network.named_parameters()
            if not isinstance(network.get_submodule(name.rpartition(".")[0]), BatchNorm)
        ]
        self.rho = nn.ParameterList(_first_rho(network.get_parameter(n)) for n in self._names)
        self._normals: list[Tensor] = []

    def redraw(self, key: tuple[int, ...]) -> None:
        """Choose the weights for the passes that follow. They depend on `key` alone."""
        rng = np.random.default_rng(key)
        self._normals = [
            torch.from_numpy(rng.standard_normal(rho.shape, np.float32)).to(rho.device)
            for rho in self.rho
        ]

    def forward(self, inputs: Inputs, noise: Tensor | None = None, **options: bool) -> Any:
        """With the drawn weights if there is `noise`, and else with their means."""
        weights = {} if noise is None else self._drawn()
        return functional_call(self.network, weights, (inputs, noise), options)

    def divergence(self) -> Tensor:
        """KL(q ‖ p) in nats: q's entropy is exact, and log p is taken at the drawn weights."""
        config = self.network.config
        weights = torch.cat([weight.flatten() for weight in self._drawn().values()])
        spreads = torch.cat([F.softplus(rho).flatten() for rho in self.rho])
        shares = (config.prior_share, 1 - config.prior_share)
        wide, narrow = (
            math.log(share / scale) - (weights / scale).square() / 2
            for share, scale in zip(shares, config.prior_scales, strict=True)
        )
        return -(spreads.log() + 0.5 + torch.logaddexp(wide, narrow)).sum()

    def parts(self) -> dict[str, list[nn.Parameter]]:
        parts = self.network.parts()
        for name, rho in zip(self._names, self.rho, strict=True):
            parts[name.partition(".")[0]].append(rho)
        return parts

    @property
    def parameter_count(self) -> int:
        return self.network.parameter_count + sum(rho.numel() for rho in self.rho)

    def _drawn(self) -> dict[str, Tensor]:
        return {
            name: torch.addcmul(self.network.get_parameter(name), F.softplus(rho), normal)
            for name, rho, normal in zip(self._names, self.rho, self._normals, strict=True)
        }


def _first_rho(mean: Tensor) -> nn.Parameter:
    spread = FIRST_SPREAD * max(mean.detach().square().mean().sqrt().item(), LEAST_SIZE)
    return nn.Parameter(torch.full_like(mean, math.log(math.expm1(spread))))
