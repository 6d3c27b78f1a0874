"""Networks that were trained apart, as one."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from raygcs.nn.bayesian import Bayesian
from raygcs.nn.inputs import Inputs
from raygcs.nn.network import Network

Member = Network | Bayesian


class Ensemble(nn.Module):
    """Outputs are averaged before they become physical, so the mean keeps bounds and balance."""

    def __init__(self, members: Sequence[Member]) -> None:
        super().__init__()
        self.members, self.noise_shape = nn.ModuleList(members), members[0].noise_shape
        self.parameter_count = sum(member.parameter_count for member in members)

    def forward(self, inputs: Inputs) -> Tensor:
        return torch.stack([member(inputs) for member in self.members]).mean(dim=0)


def members_of(network: Ensemble | Member) -> Sequence[Any]:
    return list(network.members) if isinstance(network, Ensemble) else [network]
