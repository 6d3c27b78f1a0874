"""Learning from sections and boxes together."""

from dataclasses import replace

import numpy as np
import pytest
import torch
import xarray as xr

import raygcs
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.features.case_features import case_features
from raygcs.metrics.heterogeneity import log_spread
from raygcs.schema.flat_box import OF_BOXES, flat_box
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.calibration import calibrate
from raygcs.training.config import NO_TRANSFER, Config, with_preset
from raygcs.training.fit import fit
from raygcs.training.lessons import lessons
from raygcs.training.order import read_directly
from raygcs.training.runtime import Recording
from raygcs.training.task import Task

CPU = torch.device("cpu")
SMALL = {"model": "dim_adaptive", "width": 4, "head_width": 8, "features": False}


def task_on(data, sections=None, **settings):
    return Task.prepare(Config(**SMALL | settings), data, sections)


@pytest.fixture(scope="module")
def learnt(paired):
    """Of two pairs, by heart."""
    task = task_on(paired, steps=120, batch_size=2, learning_rate=0.01, dropout=0, width=8)
    two, runtime = task.train.subset([0, 1]), Recording(CPU)
    task = replace(task, train=two, validation=two, offered=two.sections)
    return fit(task, runtime, validate_at=[2]), runtime.reports


def test_the_papers_sizes(paired):
    config = with_preset("paper", ("test", {"model": "dim_adaptive"}))
    network = Surrogate(Task.prepare(config, paired).card()).network.network
    for side in (network.flat, network.solid):
        assert [block.mix.in_features for block in side.encoder] == [32, 64, 128]
    assert network.shared.in_features == 256


def test_each_term_is_logged_by_name_and_training_lowers_it(learnt):
    first, last = (report.metrics for report in learnt[1])
    for name in ("likelihood", "kl", "contrastive", "projection", "physics", "crossing"):
        assert last[f"loss_{name}"] < first[f"loss_{name}"], name


@pytest.mark.parametrize("given", ["section", "box"])
@pytest.mark.parametrize("wanted", ["section", "box"])
def test_every_route_tells_the_pairs_apart(learnt, paired, given, wanted):
    cases = {"box": paired, "section": paired.sections}
    for own in (0, 1):
        found = learnt[0].predict(cases[given][own], geometry=wanted)
        assert found.saturation.dims == ("time", *cases[wanted].grid.axes)
        errors = [
            np.linalg.norm(found.pressure_buildup - cases[wanted][i]["pressure_buildup"])
            for i in (own, 1 - own)
        ]
        assert errors[0] < errors[1]


def test_the_command_crosses_and_sections_are_never_called_calibrated(learnt, paired, tmp_path):
    learnt[0].save(tmp_path / "model")
    raygcs.predict(
        tmp_path / "model", paired.sections.folder, geometry="box", out=tmp_path / "f.nc"
    )
    direct = learnt[0].predict(paired.sections[1], geometry="box").saturation
    np.testing.assert_allclose(xr.load_dataset(tmp_path / "f.nc").saturation[1], direct, atol=0.02)
    loaded = raygcs.load(tmp_path / "model")
    loaded.calibration = calibrate(loaded, paired.subset([0, 1]), paired)
    caveats = loaded.uncertainty(paired.sections[0], samples=4).caveats.item()
    assert "calibrated for boxes alone" in caveats
    with pytest.raises(InputError, match="holds sections"):
        raygcs.calibrate(tmp_path / "model", data=paired.sections.folder, out=tmp_path / "c")


def test_a_section_has_the_forecast_of_its_flat_box(paired):
    section = paired.sections[0]
    own, flat = (
        case_features(c, section.grid.time) for c in (section, flat_box(section, OF_BOXES))
    )
    for name in ("content", "buildup"):
        np.testing.assert_allclose(flat.by_cell[name][:, 0], own.by_cell[name], 1e-3, 1e-3)


def test_frozen_parts_stay_as_pretraining_left_them_and_later_parts_move_most(paired):
    settings = {"model": "plumenet", "pretraining": 0.5, "warmup": 0, "dropout": 0}
    states = []

    class Watching(Recording):
        def distributed(self, objective, skips_weights):
            self.network = objective.network
            return objective

        def advance(self, progress):
            states.append({k: v.clone() for k, v in self.network.state_dict().items()})

    trained = fit(
        task_on(paired, steps=4, frozen=["encoder"], layer_decay=0.5, **settings), Watching(CPU)
    )
    moved = {k: (states[3][k] - v).abs().max() for k, v in states[1].items()}
    assert not torch.equal(states[0]["encoder.0.mix.weight"], states[1]["encoder.0.mix.weight"])
    assert moved["encoder.0.mix.weight"] == 0
    assert 0 < 50 * moved["lift.weight"] < moved["out.weight"]
    with pytest.raises(InputError, match="has the geometry section"):
        trained.predict(paired.sections[0])  # which it has since unlearnt
    with pytest.raises(InputError, match="frozen: .*encoder"):
        fit(task_on(paired, steps=4, frozen=["encodr"], **settings))


def test_the_curriculum_begins_with_uniform_rock_and_early_times(paired):
    task = task_on(paired, curriculum=2, batch_size=6)
    spread = {c.realisation: log_spread(c["perm_h"], c["active"]) for c in task.train}
    with lessons(task, read_directly, range(6)) as teach:
        taught = [teach(step, False) for step in range(3)]
    for lesson, cases, times in zip(taught, (2, 4, 6), (6, 12, 18), strict=True):
        numbers = [case.realisation for case in lesson.cases]
        assert set(numbers) == set(sorted(spread, key=spread.get)[:cases])
        assert lesson.times == times and numbers == [twin.realisation for twin in lesson.twins]


def seen_by(task):
    with lessons(task, read_directly, range(task.config.batch_size)) as teach:
        taught = [teach(step, step < 3) for step in range(9)]
    return {c.realisation for each in taught for c in (*each.cases, *each.twins, *each.sections)}


def test_no_realisation_crosses_splits_through_its_twin(paired, tmp_path):
    assert seen_by(task_on(paired)) == set(range(6))
    # The same rock again, all of it marked for training.
    write_dataset(tmp_path / "same", paired.sections, ["train"] * 10, paired.manifest.source)
    assert seen_by(task_on(paired, raygcs.open_dataset(tmp_path / "same"))) == set(range(6))
    write_dataset(tmp_path / "other", paired.sections, ["train"] * 10, {"plan": {"seed": 1}})
    assert seen_by(task_on(paired, raygcs.open_dataset(tmp_path / "other"))) == set(range(10))


def test_a_fold_owes_nothing_to_its_held_out_boxes_or_their_twins(paired, tmp_path):
    folds = list(task_on(paired).folds(4))
    assert sorted(i for fold in folds for i in fold.validation.realisations) == list(range(8))
    for fold in folds:
        assert seen_by(fold) == set(range(8)) - set(fold.validation.realisations)

    def spoiled(case):
        factor = 1 + 9 * (case.realisation in folds[0].validation.realisations)
        changed = {name: factor * case[name] for name in ("perm_h", "pressure_buildup")}
        return replace(case, values=dict(case.values) | changed)

    for data, folder in ((paired.sections, "data/sections"), (paired, "data")):
        write_dataset(tmp_path / folder, map(spoiled, data), data.splits, data.manifest.source)
    again = list(task_on(raygcs.open_dataset(tmp_path / "data")).folds(4))
    assert (again[0].scalers, again[0].ranges) == (folds[0].scalers, folds[0].ranges)
    assert again[1].scalers != folds[1].scalers


def test_a_dataset_without_what_a_model_needs_is_refused_with_the_command(small, paired, tmp_path):
    with pytest.raises(InputError, match="`raygcs simulate paired --cases"):
        task_on(small)
    with pytest.raises(InputError, match="Give --sections, or .*simulate paired"):
        task_on(paired.sections, model="plumenet", pretraining=0.5)
    with pytest.raises(InputError, match="--sections adds sections to boxes"):
        task_on(paired, small)
    with pytest.raises(InputError, match="need the model dim_adaptive"):
        Config.parse({"model": "fno", "lambda_contrastive": 1}, "--set")
    with pytest.raises(InputError, match="Only a dim_adaptive trained on pairs"):
        Surrogate(task_on(paired, **NO_TRANSFER).card()).predict(paired[0], geometry="section")

    bare = [replace(case, parameters={}) for case in small]
    write_dataset(tmp_path / "bare", bare, small.splits, {})
    with pytest.raises(InputError, match="`raygcs simulate radial --cases"):
        task_on(raygcs.open_dataset(tmp_path / "bare"), model="mlp")
    with pytest.raises(InputError, match="reads the prior's parameters.*simulate radial"):
        Surrogate(task_on(small, model="mlp").card()).predict(bare[0])
