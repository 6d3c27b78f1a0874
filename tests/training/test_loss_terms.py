"""Each term of the dimension-adaptive loss is near zero on what is right, and grows if spoiled."""

import pytest
import torch
from scipy.stats import norm

from raygcs.nn import transfer_loss
from raygcs.nn.inputs import Rows
from raygcs.physics.fluids import co2_density
from raygcs.simulation.flow import run_flow
from raygcs.surrogate.scalers import fit_scalers
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import Config, with_preset
from raygcs.training.constraints import Constraints
from raygcs.training.task import Task

ROWS = Rows([2, 3], torch.device("cpu"))


@pytest.fixture(scope="module")
def surrogate(paired):
    config = Config(model="dim_adaptive", width=2, features=False)
    return Surrogate(Task.prepare(config, paired).card(), torch.device("cpu"))


@pytest.fixture(scope="module", params=["box", "section"])
def batch(request, surrogate, paired):
    cases = paired if request.param == "box" else paired.sections
    return surrogate.batch(list(cases.subset(slice(4))), with_truth=True)


def test_the_likelihood_is_a_normals_and_least_for_a_sure_right_answer():
    torch.manual_seed(0)
    error, spread, active = torch.randn(5, 4, 3), torch.randn(5, 4, 3), torch.ones(5, 4).bool()
    least = transfer_loss.LEAST_DEVIATION
    deviation = least * (1 + 20 * (3 * spread).exp())
    expected = (norm.logpdf(0, scale=least) - norm.logpdf(error, scale=deviation))[2:].mean()
    found = transfer_loss.likelihood(error, spread, active, ROWS)
    assert found[1].item() == pytest.approx(expected, rel=1e-4)
    sure = torch.full_like(spread, -9)
    assert transfer_loss.likelihood(0 * error, sure, active, ROWS).max() < 1e-6
    assert transfer_loss.likelihood(0.1 * error, sure, active, ROWS).min() > 10


def test_the_contrastive_term_is_zero_for_matched_latents_and_grows_when_they_are_swapped():
    latents, slots = torch.eye(3), range(3)
    assert not transfer_loss.contrastive(latents, latents, slots, 0.5).any()
    swapped = transfer_loss.contrastive(latents, latents[[1, 0, 2]], slots, 0.5)
    assert swapped.tolist() == [(1.5 + 0.5) / 2, (1.5 + 0.5) / 2, 0]


def test_the_projection_of_a_box_that_repeats_a_section_is_the_sections():
    torch.manual_seed(0)
    section, pores = torch.rand(5, 1, 6, 3), torch.rand(5, 1, 6)
    box = section.repeat(1, 4, 1, 1)
    wanted = transfer_loss.profile(section, pores, ROWS)

    def gap(field):
        found = transfer_loss.profile(field, pores * torch.rand(1, 4, 1), ROWS)
        return transfer_loss.projection(found, wanted, wanted)

    assert gap(box).max() < 1e-10
    assert gap(1.5 * box).tolist() == pytest.approx([0.25, 0.25])
    assert gap(box.roll(1, 2)).min() > 0.01


def test_the_physics_terms_are_near_zero_on_flows_fields_and_each_sees_its_own_fault(batch):
    laws, saturation, buildup = Constraints(batch), *batch.truth.values()
    assert max(term.max() for term in laws.terms(batch.truth).values()) < 1e-6
    assert 0 < laws.imbalance(saturation).abs().max() < 0.01  # the balance, not a difference

    assert laws.terms({"saturation": 2 * saturation})["mass"].min() > 1e-3
    assert laws.terms({"saturation": saturation - 0.1})["bounds"].min() > 1e-3
    assert laws.terms({"saturation": 0.5 + 0 * saturation})["darcy"].min() > 1e-3
    uphill = laws.terms({"pressure_buildup": -buildup})
    assert uphill["darcy"].min() > 1e-3
    assert uphill["mass"].max() < 1e-6 and not uphill["bounds"].any()


def test_darcys_law_drives_out_of_a_wells_column_what_the_well_puts_in(surrogate, plain_layers):
    case = run_flow(plain_layers((5, 3, 6), well_x=0.45, well_y=0.5, rate=0.1, aquifer_perm=300))
    batch = surrogate.batch([case], with_truth=True)
    outflow = Constraints(batch).outflow(batch.truth)[0, ..., 3].cpu().numpy()
    density = co2_density(case["initial_pressure"], float(case["temperature"]))
    injected, at_well = 0.1e9 / 365.25 / density, case["perforation"].any(axis=0)
    assert outflow[at_well].item() == pytest.approx(injected, rel=0.25)  # no upwinding or solution
    assert abs(outflow[1, 4]) < 0.01 * injected  # in the brine, away from the sides


def test_the_preset_has_the_papers_transforms_and_weights(small):
    config = with_preset("paper", ("test", {"model": "dim_adaptive"}))
    weights = [getattr(config, f"lambda_{k}") for k in ("likelihood", "kl", "contrastive")]
    assert [*weights, config.lambda_projection, config.lambda_physics] == [1, 0.1, 0.5, 0.5, 0.8]
    logit, pressure = fit_scalers(small, config.targets, config).values()
    values = torch.tensor([0, 0.3, 1], dtype=torch.float64)
    expected = ((values + 1e-6) / (1 - values + 1e-6)).log()
    assert logit.encode(values).tolist() == pytest.approx(expected.tolist())
    assert logit.decode(logit.encode(values)).tolist() == pytest.approx([0, 0.3, 1], abs=1e-9)
    assert pressure.encode(values).tolist() == pytest.approx([0, 0.03, 0.1])
