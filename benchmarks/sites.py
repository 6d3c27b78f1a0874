"""Assessments beside OPM Flow, each in one process on one core."""

import time
from collections.abc import Iterable
from pathlib import Path

import raygcs  # isort: skip
import numpy as np
import torch

from benchmarks.measure import print_row
from raygcs.schema.case import Case
from raygcs.site.answers import MONITORED, PERCENTILES, read_answers
from raygcs.site.fitting import count_outside, reservoirs_for
from raygcs.site.forecaster import Forecaster
from raygcs.site.observations import Observations
from raygcs.site.outcomes import Meter, Outcomes
from raygcs.site.probes import Probe, Probes
from raygcs.site.realisations import Ensemble, at_rate
from raygcs.site.site_file import read_site
from raygcs.site.study import Study
from raygcs.site.verification import gathered, simulated

HERE = Path(__file__).parent
SITES = (HERE.parent / "examples/site.yaml", *sorted((HERE / "site_files").glob("*.yaml")))
REALISATIONS, FRESH, TRUTHS = 200, 128, 4
OBSERVED_DAYS = 365.25 * np.array([0.3, 1, 2.5, 5])


def run(scratch: Path) -> None:
    torch.set_num_threads(1)
    for path in SITES:
        study = studied(path)
        against_flow(study)
        at_the_safe_rate(study)
    hidden_truths(studied(SITES[0]))


def studied(path: Path, model: str = "radial") -> Study:
    site, surrogate = read_site(path), raygcs.load(model)
    ensemble = Ensemble.of(reservoirs_for(site, surrogate), REALISATIONS, seed=0)
    count_outside(site, surrogate, ensemble.cases(), REALISATIONS)
    return Study(Forecaster(surrogate), ensemble, None)


def in_flow(meter: Meter, cases: Iterable[Case]) -> Outcomes:
    runs = gathered((simulated(meter, case) for case in cases), [])
    if runs.rejected:
        print(f"Flow rejected {len(runs.rejected)} runs.")
    return runs.outcomes


def against_flow(study: Study) -> None:
    """Each side makes the cases, answers them and reads the same outcomes."""
    ensemble, started = study.prior.ensemble, time.perf_counter()
    study.forecaster.outcomes("", ensemble.cases(), len(ensemble), study.meter)
    ours, started = time.perf_counter() - started, time.perf_counter()
    flows = read_answers(in_flow(study.meter, ensemble.cases()), study.end, MONITORED)
    theirs = time.perf_counter() - started
    print(
        f"\n{study.site.name}: {ours:.1f} s against Flow's {theirs:.0f} s, {theirs / ours:.0f}×\n"
    )
    print_row("answer", "Flow's P10, P50, P90", "excess", "with the error", header=True)
    for name, true in flows.items():
        expected = np.percentile(true, PERCENTILES)
        cells = [", ".join(f"{value:.4g}" for value in expected)]
        for outcomes in (study.prior.outcomes, study.prior.with_error):
            found = np.percentile(read_answers(outcomes, study.end)[name], PERCENTILES)
            cells.append(", ".join(f"{excess:+.1%}" for excess in found / expected - 1))
        print_row(name, *cells)


def at_the_safe_rate(study: Study) -> None:
    """On realisations that the search did not see."""
    rate, _ = study.ladder().bracket()
    fresh = Ensemble.of(study.prior.ensemble.reservoirs, FRESH, seed=1)
    loads = study.loads(in_flow(study.meter.brief(), (at_rate(c, rate) for c in fresh.cases())))
    print(f"\nIn Flow at the safe rate of {rate:.3g} Mt/yr:\n")
    print_row("risk", "tolerance", "runs past the limit", header=True)
    for risk, own in loads.items():
        print_row(risk, study.site.tolerances[risk], f"{(own > 1).sum()} of {len(own)}")


def hidden_truths(study: Study) -> None:
    """Five years of noisy readings in the injector and two wells, from a Flow run of other rock."""
    site, prior, rng = study.site, study.prior, np.random.default_rng(2)
    depth = site.stated["depth"].low + 5
    gauges = [(site.wells[0], "buildup")]
    gauges += [(w, k) for w in site.observation_wells[:2] for k in ("buildup", "saturation")]
    listed = [Probe(*gauge, day, depth) for gauge in gauges for day in OBSERVED_DAYS]
    probes = Probes(listed, site, study.view)
    print()
    print_row("answer", "truth", "P10 to P90 before", "after", "truth's percentile", header=True)
    for truth in Ensemble.of(prior.ensemble.reservoirs, TRUTHS, seed=2).cases():
        true = in_flow(study.meter.brief(probes), [truth])
        seen = Observations(
            Path(), listed, rng.normal(true["readings"][0], probes.noise), probes.noise
        )
        matched = Study(study.forecaster, prior.ensemble, seen)
        for name, value in read_answers(true, study.end, MONITORED).items():
            stages = (each.with_error for each in (prior, matched.forecast))
            before, after = (read_answers(each, study.end)[name] for each in stages)
            spans = (
                "{:.4g} to {:.4g}".format(*np.percentile(v, (10, 90))) for v in (before, after)
            )
            print_row(name, f"{value[0]:.4g}", *spans, f"{100 * np.mean(after < value):.0f}")
