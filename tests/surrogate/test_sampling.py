import numpy as np
import pytest
import torch
import xarray as xr

import raygcs
from raygcs.errors import InputError
from raygcs.nn.models import MODELS
from raygcs.surrogate.sampling import Sampler, dropout_noise
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import NO_TRANSFER
from raygcs.training.fit import fit

PLUMENET = {"model": "plumenet", "features": True}


@pytest.mark.parametrize("settings", [{}, PLUMENET])
def test_streamed_bands_are_numpys_statistics_of_plain_forward_passes(tiny_task, small, settings):
    trained, case = fit(tiny_task(steps=30, dropout=0.2, **settings)), small[1]
    bands = trained.uncertainty(case, samples=110, level=0.9, seed=4).isel(z=slice(case.rows))
    with torch.no_grad(), trained.answering():
        batch = trained.batch([case])
        noises = (dropout_noise(trained, [(4, case.realisation, i)]) for i in range(110))
        samples = [trained.physical(trained.network(batch.inputs, n), batch) for n in noises]
    buildup = np.stack([each["pressure_buildup"].movedim(-1, 0).cpu() for each in samples])
    for name, values in (("pressure_buildup", buildup), ("peak_buildup", buildup.max(axis=(2, 3)))):
        mean, spread = values.mean(axis=0, dtype=float), values.std(axis=0, ddof=1, dtype=float)
        assert spread.max() > 0.002
        np.testing.assert_allclose(bands[f"{name}_mean"], mean, atol=1e-4)
        np.testing.assert_allclose(bands[f"{name}_std_epistemic"], spread, atol=1e-4)
        np.testing.assert_allclose(bands[f"{name}_upper"], mean + 1.64485 * spread, atol=2e-4)
    assert bands.saturation_lower.min() == 0
    assert bands.intervals == "uncalibrated" and "no calibration" in bands.caveats.item()


def test_derived_quantities_are_those_of_each_sample(calibrated, held_out):
    case = held_out[0]
    each = [
        raygcs.derive(case, fields) for fields in Sampler(calibrated, case).samples(3, range(20))
    ]
    bands, stored = calibrated.uncertainty(case, 20, seed=3), xr.concat(each, "sample")
    for name in ("plume_extent", "mobile_mass", "trapped_mass"):
        np.testing.assert_allclose(bands[f"{name}_mean"], stored[name].mean("sample"), 1e-4)
    spread = stored.trapped_mass.std("sample", ddof=1)
    np.testing.assert_allclose(bands.trapped_mass_std_epistemic, spread, rtol=0.01)


def test_an_ensemble_samples_its_members_and_predicts_their_mean(tiny_task, small, tmp_path):
    members = [
        fit(task) for task in tiny_task(steps=10, dropout=0, ensemble=3, **PLUMENET).members()
    ]
    Surrogate.joined(members).save(tmp_path / "model")
    ensemble, case = raygcs.load(tmp_path / "model"), small[1]
    bands = ensemble.uncertainty(case)
    each = xr.concat([member.predict(case).pressure_buildup for member in members], "member")
    assert bands.samples == 3 and each.std("member").max() > 0.01
    np.testing.assert_allclose(
        bands.pressure_buildup_std_epistemic, each.std("member", ddof=1), atol=1e-4
    )
    np.testing.assert_allclose(
        ensemble.predict(case).pressure_buildup, each.mean("member"), atol=1e-4
    )
    assert abs(raygcs.derive(case, ensemble.predict(case)).mass_error).max() < 0.005


def test_ensembles_of_neighbouring_seeds_share_no_member(tiny_task):
    seeds = [
        each.config.seed for seed in (0, 1) for each in tiny_task(ensemble=4, seed=seed).members()
    ]
    assert len(set(seeds)) == 8


@pytest.mark.parametrize("model", MODELS)
def test_every_model_can_be_bayesian(tiny_task, small, tmp_path, model):
    task = tiny_task(
        model=model, steps=3, dropout=0, bayes=True, width=2, batch_size=2, **NO_TRANSFER
    )
    fit(task).save(tmp_path / "model")
    loaded, untrained = raygcs.load(tmp_path / "model"), Surrogate(task.card())
    first, again, other = (loaded.uncertainty(small[1], 3, seed=seed) for seed in (0, 0, 1))
    xr.testing.assert_identical(first, again)
    assert first.pressure_buildup_std_epistemic.max() > 0
    assert not first.pressure_buildup_mean.equals(other.pressure_buildup_mean)
    assert all(len(rho.unique()) == 1 for rho in untrained.network.rho)
    assert any(len(rho.unique()) > 1 for rho in loaded.network.rho)


@pytest.mark.parametrize(
    "request_", [{"samples": 1}, {"samples": 10**7}, {"level": 95}, {"level": float("nan")}]
)
def test_an_impossible_request_is_refused(trained, small, request_):
    with pytest.raises(InputError, match=f"{next(iter(request_))} is .*; give"):
        trained.uncertainty(small[0], **request_)


def test_a_surrogate_with_no_randomness_is_refused_with_the_cure(tiny_task, small):
    with pytest.raises(InputError, match="--set dropout=0.1, --set ensemble=5 or --set bayes"):
        Surrogate(tiny_task(dropout=0).card()).uncertainty(small[0])
