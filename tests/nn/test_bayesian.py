import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.distributions import Normal, kl_divergence

from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.fit import fit


def test_the_divergence_from_a_single_normal_averages_to_the_exact_one(tiny_task):
    task = tiny_task(model="plumenet", bayes=True, prior_scales=(0.02, 0.02), prior_share=0.3)
    bayesian, estimates = Surrogate(task.card()).network, []
    pairs = zip(bayesian.network.parameters(), bayesian.rho, strict=True)
    exact = sum(
        kl_divergence(Normal(m, F.softplus(rho)), Normal(0, 0.02)).sum() for m, rho in pairs
    )
    for i in range(200):
        bayesian.redraw((i,))
        estimates.append(bayesian.divergence().item())
    assert np.mean(estimates) == pytest.approx(exact.item(), abs=4 * np.std(estimates) / 200**0.5)


def test_a_heavier_divergence_widens_the_weights(tiny_task):
    def spread(weight):
        task = tiny_task(
            model="plumenet", bayes=True, steps=30, lambda_kl=weight, learning_rate=0.02
        )
        return torch.cat([F.softplus(rho).flatten() for rho in fit(task).network.rho]).mean()

    assert spread(100) > 1.1 * spread(0)
