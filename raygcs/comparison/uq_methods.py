"""The methods that `compare-uq` sets side by side, and the tables of their results."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

from raygcs.comparison.tables import Row, Table
from raygcs.records import Record, StoredRecord
from raygcs.schema.variables import DERIVED, TARGETS

UNFAMILIAR = ("depleted_gas", "fractured_carbonate", "tilted")
TEST, TIMED_SAMPLES = "test", 1000
NETWORKS = {"dropout": "MC dropout", "ensemble": "Deep ensemble", "bayes": "Bayes by Backprop"}
PLAIN, WITH_VARIANCE, CALIBRATED = "plain", "with variance", "calibrated"
SHOWN = ("picp", "picp_std", "picp_worst_tenth", "mpiw", "mpiw_std", "crps", "ssim")


class Terms(StoredRecord):
    """What all methods share. Results on other terms cannot be compared with them."""

    format: Literal["raygcs-uq-comparison"] = "raygcs-uq-comparison"
    version: int = 1
    settings: dict[str, Any]
    members: int
    samples: int
    level: float
    unfamiliar_cases: int
    data_fingerprints: tuple[str, ...]

    def settings_of(self, network: str) -> dict[str, Any]:
        """Each has one source of randomness."""
        own: dict[str, dict[str, Any]] = {
            "dropout": {},
            "ensemble": {"ensemble": self.members, "dropout": 0},
            "bayes": {"bayes": True, "dropout": 0},
        }
        return self.settings | own[network]


class Scored(Record):
    """One variant of a method on one set of cases."""

    variant: str
    cases: str  # TEST, or an unfamiliar prior
    scores: dict[str, dict[str, float]]  # by subject
    curves: dict[str, list[float]]
    outside_training: float = 0  # the share of the cases that the range check names


class Result(StoredRecord):
    version: int = 1
    title: str
    scored: tuple[Scored, ...]
    fit_seconds: float
    prediction_seconds: float
    interval_seconds: float
    stored_bytes: int


class Study(Record):
    """All results on one dataset."""

    name: str
    description: str
    results: tuple[Result, ...]
    flow_seconds: float | None
    notes: tuple[str, ...]

    def on(self, cases: str) -> Iterator[tuple[str, Scored]]:
        for result in self.results:
            for each in (each for each in result.scored if each.cases == cases):
                yield result.title + f", {each.variant}" * (each.variant != PLAIN), each

    def tables(self) -> dict[str, Table]:
        rows = {
            f"{name}{region}": self._field(name + region)
            for name in TARGETS
            for region in ("_plume", "")
        }
        rows |= {"derived": self._derived(), "unfamiliar": self._unfamiliar(), "cost": self._cost()}
        return {key: Table(f"{self.name}_{key}", each) for key, each in rows.items()}

    def _field(self, subject: str) -> list[Row]:
        return [
            {"method": title} | _shown(each.scores[subject])
            for title, each in self.on(TEST)
            if subject in each.scores
        ]

    def _derived(self) -> list[Row]:
        return [
            {"method": title, "quantity": DERIVED[name].axis_label} | _shown(scores)
            for title, each in self.on(TEST)
            for name, scores in each.scores.items()
            if name in ("plume_extent", "peak_buildup", "trapped_mass")
            and each.variant != WITH_VARIANCE
        ]

    def _unfamiliar(self) -> list[Row]:
        rows, usual = [], dict(self.on(TEST))
        for prior in UNFAMILIAR:
            for title, each in (pair for pair in self.on(prior) if pair[1].variant == CALIBRATED):
                row: Row = {"prior": prior, "method": title.removesuffix(f", {CALIBRATED}")}
                row |= {"outside_training": each.outside_training}
                for name, short in zip(TARGETS, ("saturation", "build-up"), strict=True):
                    ours, theirs = (one.scores.get(f"{name}_plume") for one in (each, usual[title]))
                    if ours:
                        row[f"{short} PICP"] = ours["picp"]
                    if ours and theirs and theirs["epistemic"]:
                        row[f"{short} epistemic ratio"] = ours["epistemic"] / theirs["epistemic"]
                rows.append(row)
        return rows

    def _cost(self) -> list[Row]:
        flow, rows = self.flow_seconds, list[Row]()
        if flow:
            rows.append(
                {
                    "method": "OPM Flow",
                    "prediction (s)": flow,
                    "intervals (s)": TIMED_SAMPLES * flow,
                }
            )
        for result in self.results:
            row = {
                "method": result.title,
                "prediction (s)": result.prediction_seconds,
                "intervals (s)": result.interval_seconds,
                "fit (s)": result.fit_seconds,
                "stored (MB)": result.stored_bytes / 1e6,
            }
            if flow:
                row["prediction's speed-up"] = round(flow / result.prediction_seconds)
                row["intervals' speed-up"] = round(TIMED_SAMPLES * flow / result.interval_seconds)
            rows.append(row)
        return rows


def _shown(scores: Mapping[str, float]) -> Row:
    return {key: scores[key] for key in SHOWN if key in scores}
