"""A network with its scalers: cases in, physical units out."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor

from raygcs.errors import InputError
from raygcs.files import staged
from raygcs.nn.bayesian import Bayesian
from raygcs.nn.ensemble import Ensemble, Member
from raygcs.nn.models import network_class
from raygcs.schema.case import Case
from raygcs.schema.flat_box import OF_BOXES, flat_box
from raygcs.schema.grid import Geometry, Grid
from raygcs.schema.retiming import at_days, retimed, selected
from raygcs.schema.variables import VARIABLES
from raygcs.surrogate import CALIBRATION, CARD, WEIGHTS
from raygcs.surrogate.arithmetic import for_answers
from raygcs.surrogate.batch import Batch, as_stored, make_batch, with_conditions, with_features
from raygcs.surrogate.calibration import Calibration
from raygcs.surrogate.card import Card, Sections
from raygcs.surrogate.channels import scaled_inputs, static_channels, time_channels
from raygcs.surrogate.correction import CORRECTIONS, Terms
from raygcs.surrogate.crossing import crossed
from raygcs.surrogate.ranges import outside, written
from raygcs.surrogate.remembered import remembered
from raygcs.surrogate.spreads import spreads_of
from raygcs.uncertainty import LEVEL, require_request

if TYPE_CHECKING:
    import xarray as xr

# Cells × times in one forward pass: what stays in a CPU's cache, or fills a GPU.
PASS_VALUES = {"cpu": 80_000, "cuda": 4_000_000}

Fields = dict[str, np.ndarray]  # (time, *space) by name


class Surrogate:
    def __init__(self, card: Card, device: torch.device | None = None) -> None:
        """With untrained weights, on a GPU if this process sees one."""
        self.card, self.grid = card, card.grid
        self.config = card.config.model_copy(update={"features": bool(card.corrected)})
        self.device = device or torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.inputs, shape = scaled_inputs(card.scalers), (*self.grid.shape, len(self.grid.time))
        channels = len(static_channels(self.grid, self.inputs)), len(time_channels(self.inputs))
        outputs = len(self.config.targets)
        if self.config.features:
            from raygcs.features.channels import channel_counts

            static, timed = channel_counts(len(self.grid.axes))
            channels, outputs = (channels[0] + static, timed), len(CORRECTIONS)
        if card.parameters:
            channels = len(card.parameters), 1
        outputs += len(self.config.targets) * self.config.likelihood
        self.calibration = Calibration()
        self.in_training = False  # when it remembers each case's features
        built = network_class(self.config.model)
        members: list[Member] = [
            Bayesian(network) if self.config.bayes else network
            for network in (
                built(self.config, shape, channels, outputs) for _ in range(self.config.ensemble)
            )
        ]
        self.network = Ensemble(members) if len(members) > 1 else members[0]
        self.network.to(self.device).eval()

    @classmethod
    def trained(
        cls, card: Card, weights: dict[str, Tensor], device: torch.device | None = None
    ) -> Surrogate:
        surrogate = cls(card, device)
        surrogate.network.load_state_dict(weights)
        return surrogate

    def weights(self) -> dict[str, Tensor]:
        """On the CPU, where any process can take them."""
        return {name: value.cpu() for name, value in self.network.state_dict().items()}

    @classmethod
    def joined(cls, members: Sequence[Surrogate]) -> Surrogate:
        """An ensemble of surrogates that differ only in their weights."""
        first = members[0].card
        config = first.config.model_copy(update={"ensemble": len(members)})
        weights = {
            f"members.{i}.{name}": value
            for i, member in enumerate(members)
            for name, value in member.weights().items()
        }
        return cls.trained(first.model_copy(update={"config": config, "scores": {}}), weights)

    @classmethod
    def load(cls, folder: Path) -> Surrogate:
        if not (folder / CARD).is_file():
            cause = f"it has no {CARD}" if folder.exists() else "it does not exist"
            raise InputError(f"{folder} is not a surrogate: {cause}. Make one with `raygcs train`.")
        surrogate = cls(Card.read(folder / CARD))
        with _refused_if_damaged(folder / WEIGHTS):
            surrogate.network.load_state_dict(load_file(folder / WEIGHTS))
        if (folder / CALIBRATION).exists():
            with _refused_if_damaged(folder / CALIBRATION):
                surrogate.calibration = Calibration.load(folder / CALIBRATION)
        return surrogate

    def save(self, folder: Path) -> None:
        with staged(folder) as draft:
            draft.mkdir()
            save_file(self.network.state_dict(), draft / WEIGHTS)
            (draft / CARD).write_text(self.card.model_dump_json(indent=1), encoding="utf-8")
            (draft / WEIGHTS).chmod((draft / CARD).stat().st_mode)  # safetensors makes it private
            if self.calibration:
                self.calibration.save(draft / CALIBRATION)

    def predict(
        self, case: Case, times: ArrayLike | None = None, geometry: Geometry | None = None
    ) -> xr.Dataset:
        """The outputs of one case, in physical units and NaN outside the reservoir.

        `times` are days, by default the reports that it was trained on. A dim_adaptive can
        answer in another `geometry` than the case's.
        """
        from raygcs.data.labelled import labelled  # training workers never need xarray

        found = labelled(*next(self.predict_many([case], times, geometry)))
        if beyond := self.outside(case):
            warnings.warn(f"The case is outside training: {'. '.join(beyond)}.", stacklevel=2)
        return found

    def uncertainty(
        self, case: Case, samples: int = 1000, level: float = LEVEL, seed: int = 0
    ) -> xr.Dataset:
        """Intervals for the fields and the derived quantities, sampled in this process."""
        from raygcs.surrogate.bands import bands, require_randomness

        require_request(samples, level, seed)
        require_randomness(self)
        found = bands(self, next(spreads_of(self, [case], samples, seed)), level)
        if caveats := found["caveats"].item():
            warnings.warn(f"The intervals are not calibrated: {caveats}.", stacklevel=2)
        return found

    def predict_many(
        self,
        cases: Iterable[Case],
        times: ArrayLike | None = None,
        geometry: Geometry | None = None,
    ) -> Iterator[tuple[Case, Fields]]:
        if geometry:
            for case in cases:
                if case.grid.geometry == geometry:
                    yield from self.predict_many([case], times)
                elif times is None:
                    yield crossed(self, case, geometry)
                else:
                    raise InputError("Another geometry is answered at the reports' times alone.")
            return
        if times is None:
            yield from self._predicted(cases, None)
            return
        if not (network_class(self.config.model).ANY_TIME and self.config.features):
            raise InputError(
                "The surrogate answers only at the times that it was trained on. Other times "
                "need a plumenet that uses features."
            )
        wanted = np.minimum(at_days(self.grid, times).time, self.grid.time[-1])
        days = np.union1d(self.grid.time, wanted)
        for case, fields in self._predicted(cases, days):
            yield retimed(case, at_days(case.grid, times)), selected(case, fields, days, wanted)

    def _predicted(
        self, cases: Iterable[Case], days: np.ndarray | None
    ) -> Iterator[tuple[Case, Fields]]:
        for group in _groups(cases, self.cases_per_pass):
            with torch.inference_mode(), self.answering():
                batch = self.batch(group, days=days)
                found = self.physical(self.network(batch.inputs), batch)
            arrays = {name: values.cpu().numpy() for name, values in found.items()}
            for i, (case, start) in enumerate(zip(group, batch.inputs.rows.starts, strict=True)):
                rows = slice(start, start + case.rows)
                parts = {k: v[rows if VARIABLES[k].in_space else i] for k, v in arrays.items()}
                yield case, {name: as_stored(case, name, part) for name, part in parts.items()}

    @property
    def cases_per_pass(self) -> int:
        values = int(np.prod(self.grid.shape)) * len(self.grid.time)
        return max(1, PASS_VALUES[self.device.type] // values)

    def require_fit(self, grid: Grid, names: Collection[str], place: object = "the case") -> None:
        """Of cases on this grid and with these variables."""
        sections = self._sections_for(grid)
        if not (own := sections.grid if sections else self.grid).matches(grid):
            raise InputError(
                f"{place} has {grid.unlike(own)}; the surrogate serves only its training "
                f"grid of {own}. Train one on this grid."
            )
        given, implied = scaled_inputs(names), OF_BOXES if sections else ()
        if missing := [name for name in self.inputs if name not in (*given, *implied)]:
            raise InputError(f"{place} lacks {', '.join(missing)}, which the surrogate needs.")
        if extra := [name for name in given if name not in self.inputs]:
            raise InputError(
                f"{place} has {', '.join(extra)}, which the surrogate was trained without and "
                "would ignore. Leave that out, or train one on such cases."
            )

    def require_own(self, grid: Grid, names: Collection[str], place: object) -> None:
        """Of cases to calibrate or go on training with. Sections that it serves will not do."""
        self.require_fit(grid, names, place)
        if grid.geometry != self.grid.geometry:
            raise InputError(f"{place} holds sections. Give boxes, the surrogate's own geometry.")

    def outside(self, case: Case) -> list[str]:
        """A statement for each input of the case that training did not cover."""
        return outside((self._sections_for(case.grid) or self.card).ranges, case)

    def _sections_for(self, grid: Grid) -> Sections | None:
        sections = self.card.sections if grid.geometry == "section" else None
        return sections if sections and (sections.served or self.in_training) else None

    def batch(
        self, cases: Sequence[Case], with_truth: bool = False, days: np.ndarray | None = None
    ) -> Batch:
        for case in cases:
            self.require_fit(case.grid, case.values)
        if self._sections_for(cases[0].grid):
            cases = [flat_box(case, self.inputs) for case in cases]
        truth, plain = self.card.outputs if with_truth else (), not self.config.features
        batch = make_batch(cases, self.card.scalers, self.config.exact, truth, self.device, plain)
        if self.card.parameters:
            batch = with_conditions(batch, self.card.parameters)
        if plain:
            return batch
        from raygcs.features.case_features import case_features  # numba and CoolProp load slowly

        asked = self.grid.time if days is None else tuple(days)
        # A case's own days may differ from ours by a file's rounding.
        grid = cases[0].grid.model_copy(update={"time": self.grid.time})
        features = [
            remembered(case_features, replace(case, grid=grid), asked, keep=self.in_training)
            for case in cases
        ]
        return with_features(batch, features)

    def answering(self) -> AbstractContextManager[None]:
        return for_answers(self.config.precision, self.device)

    def physical(self, output: Tensor, batch: Batch) -> dict[str, Tensor]:
        """The network's output in physical units, within each field's bounds."""
        card, targets = self.card, self.config.targets
        if batch.corrector and (findings := card.corrected):
            terms = Terms(findings.dries_out, card.conserves_mass, "pressure_buildup" in targets)
            with torch.autocast(self.device.type, enabled=False):
                found = batch.corrector.outputs(output[..., : len(CORRECTIONS)], terms)
            return {name: found[name] for name in card.outputs}
        return self.decoded(output)

    def decoded(self, scaled: Tensor, bounded: bool = True) -> dict[str, Tensor]:
        """From outputs that begin with the scaled targets."""
        found: dict[str, Tensor] = {}
        for i, name in enumerate(self.config.targets):
            field, variable = (
                self.card.scalers[name].decode(scaled[..., i].float()),
                VARIABLES[name],
            )
            found[name] = field.clamp(variable.low, variable.high) if bounded else field
        return found

    def record_scores(self, split: str, scores: dict[str, float]) -> None:
        self.card = self.card.model_copy(update={"scores": self.card.scores | {split: scores}})

    def describe(self) -> dict[str, Any]:
        card, sections = self.card, self.card.sections
        return {
            "network": self.config.model,
            "parameters": self.network.parameter_count,
            "targets": list(self.config.targets),
            "uses_features": bool(card.corrected),
            "outputs": list(card.outputs),
            "conserves_mass": card.conserves_mass,
            "geometry": self.grid.geometry,
            "grid": list(self.grid.shape),
            **({"section_grid": list(sections.grid.shape)} if sections and sections.served else {}),
            **({"parent": card.parent.location} if card.parent else {}),
            "times": len(self.grid.time),
            "config": self.config.model_dump(mode="json") | card.training,
            "ranges": {name: written(name, span) for name, span in card.ranges.items()},
            "calibration_cases": self.calibration.cases,
            "data_fingerprint": card.data_fingerprint,
            "scores": card.scores,
            "version": card.version,
        }


@contextmanager
def _refused_if_damaged(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, SafetensorError, RuntimeError, KeyError) as error:
        cause = " ".join(str(error).split())[:200]
        raise InputError(f"{path} is damaged ({cause}). Restore it.") from None


def _groups(cases: Iterable[Case], size: int) -> Iterator[list[Case]]:
    for _, alike in groupby(cases, lambda case: (case.grid.geometry, case.grid.wells)):
        while group := list(islice(alike, size)):
            yield group
