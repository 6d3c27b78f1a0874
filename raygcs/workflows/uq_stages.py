"""The stages of `uq`: sample on the pool, write, score and picture, one case after another."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import xarray as xr

from raygcs import progress
from raygcs.cluster.sampling import actor_pool
from raygcs.cluster.session import connected
from raygcs.data.labelled import write_labelled
from raygcs.evaluation.coverage import Coverage
from raygcs.report.intervals import derived_bands, reliability
from raygcs.report.maps import interval_maps
from raygcs.schema.case import Case
from raygcs.surrogate.bands import bands, caveats_of, method
from raygcs.surrogate.sampling import blocks
from raygcs.surrogate.spreads import Spreads, spreads_of
from raygcs.surrogate.surrogate import Surrogate
from raygcs.tracking.run import Run
from raygcs.workflows.case_input import CaseInput
from raygcs.workflows.tracked_training import PICTURED


def write_bands(
    surrogate: Surrogate,
    given: CaseInput,
    path: Path,
    samples: int,
    level: float,
    seed: int,
    actors: int | None,
) -> dict[str, Any]:
    count, coverage = len(given.cases), Coverage(level)
    drawn = blocks(surrogate, samples)[-1].stop
    caveats = caveats_of(surrogate, given.cases.grid, drawn, level)
    settings = {"method": method(surrogate), "samples": drawn, "level": level, "seed": seed}

    def status() -> dict[str, Any]:
        doubtful = count if caveats else len(given.outside)
        words = {0: "calibrated", count: "uncalibrated"}
        some = f"uncalibrated in {doubtful:,} of {count:,} cases"
        return settings | {"intervals": words.get(doubtful, some)}

    def each_case(run: Run) -> Iterator[xr.Dataset]:
        found = sampled(surrogate, given.cases, count, samples, seed, actors)
        for position, spreads in enumerate(found):
            coverage.add(spreads)
            yield (own := bands(surrogate, spreads, level))
            if position < PICTURED.stop:
                log_bands(run, spreads, own, f"case_{position}", f"Case {position}")

    with connected(), Run.create(path.stem, given.dataset).running() as run:
        run.log_parameters(settings | {"file": path})
        write_labelled(path, given.cases.grid, count, each_case(run), given.splits, status)
        for subject, scores in coverage.scores().items():
            run.log_scores(subject, scores)
        if curves := coverage.curves():
            run.log_figure("uncertainty/reliability", reliability(curves))
    given.warn_of_outside()
    if caveats:
        warnings.warn(f"The intervals are not calibrated: {'. '.join(caveats)}.", stacklevel=3)
    return status() | {
        "file": str(path),
        "cases": count,
        "caveats": caveats,
        "outside_training": given.outside,
        "interval_scores": coverage.scores(),
        "run_id": run.id,
    }


def sampled(
    surrogate: Surrogate,
    cases: Iterable[Case],
    count: int,
    samples: int,
    seed: int,
    actors: int | None = None,
) -> Iterator[Spreads]:
    jobs = count * len(blocks(surrogate, samples))
    with actor_pool(surrogate, jobs, actors) as pool:

        def watched(*work: Any) -> Iterator[Any]:
            return progress.counted("Sampling", pool(*work), jobs)

        yield from spreads_of(surrogate, cases, samples, seed, watched)


def log_bands(run: Run, spreads: Spreads, found: xr.Dataset, name: str, title: str) -> None:
    run.log_figure(f"uncertainty/{name}", interval_maps(spreads.case, found, title))
    run.log_figure(f"uncertainty/{name}_derived", derived_bands(found, spreads.truth, title))
