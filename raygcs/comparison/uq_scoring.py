"""Each uncertainty method's scores and costs."""

import time
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle

from raygcs import progress
from raygcs.comparison import classical
from raygcs.comparison.uq_methods import (
    CALIBRATED,
    PLAIN,
    TEST,
    TIMED_SAMPLES,
    WITH_VARIANCE,
    Result,
    Scored,
    Terms,
)
from raygcs.data.dataset import Dataset
from raygcs.evaluation.coverage import Coverage
from raygcs.simulation.prior import Prior
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.sampling import Runner
from raygcs.surrogate.spreads import assembled, pieces_of, spreads_of
from raygcs.surrogate.surrogate import Surrogate

MOST_RUNS = 500  # for a classical method; a Gaussian process's time grows with their cube


def network_scores(
    surrogate: Surrogate, sets: Mapping[str, Dataset], terms: Terms, run: Runner
) -> list[Scored]:
    """All variants come from the same samples."""
    whole, scored = surrogate.calibration, []
    variants = {PLAIN: Calibration(), WITH_VARIANCE: Calibration(whole.variance), CALIBRATED: whole}
    for name, cases in sets.items():
        coverages, beyond = {variant: Coverage(terms.level) for variant in variants}, 0
        pieces = pieces_of(surrogate, cases, terms.samples, 0, run, whole.variance)
        for case, piece in progress.counted(f"Scoring {name}", pieces, len(cases)):
            beyond += bool(surrogate.outside(case))
            for variant, coverage in coverages.items():
                coverage.add(assembled(surrogate, case, piece, variants[variant]))
        scored += [
            _scored(variant, name, each, beyond / len(cases)) for variant, each in coverages.items()
        ]
    return scored


def network_seconds(surrogate: Surrogate, test: Dataset) -> dict[str, Any]:
    """In this process, forecasts included. Every case is new to it."""
    first, *others, last = test.subset(slice(7))
    next(spreads_of(surrogate, [first], 2, 0))  # loads and compiles
    return {
        "prediction_seconds": _seconds(lambda: list(surrogate.predict_many(others))) / len(others),
        "interval_seconds": _seconds(lambda: next(spreads_of(surrogate, [last], TIMED_SAMPLES, 0))),
    }


def classical_result(
    title: str, method: classical.Method, prior: Prior, runs: Dataset, data: Dataset, level: float
) -> Result:
    started, coverage, seconds = time.perf_counter(), Coverage(level), 0.0
    fitted, validation = (
        list(each.subset(slice(MOST_RUNS))) for each in (runs, data.split("validation"))
    )
    emulator = classical.Emulator.fitted(method, prior, fitted, validation)
    fit_seconds, test = time.perf_counter() - started, data.split(TEST)
    for case in test:
        started = time.perf_counter()
        spreads = emulator.spreads(case)
        seconds += (time.perf_counter() - started) / len(test)
        coverage.add(spreads)
    return Result(
        title=title,
        scored=(_scored(PLAIN, TEST, coverage),),
        fit_seconds=fit_seconds,
        prediction_seconds=seconds,
        interval_seconds=seconds,
        stored_bytes=len(cloudpickle.dumps(emulator)),  # only measured, never kept
    )


def _scored(variant: str, cases: str, coverage: Coverage, outside_training: float = 0) -> Scored:
    return Scored(
        variant=variant,
        cases=cases,
        scores=coverage.scores(),
        curves=coverage.curves(),
        outside_training=outside_training,
    )


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
