"""`train --from`, `train --sections`, folds in a search, and the transfer study."""

import csv

import numpy as np
import pytest

import raygcs
from raygcs.cluster.train import train_on_workers
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.tracking.store import open_client
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.space import read_space, space_path
from raygcs.training.task import Task

pytestmark = pytest.mark.usefixtures("local_ray", "workspace")


def test_a_surrogate_goes_on_with_new_runs_and_is_calibrated_on_them(calibrated, tmp_path):
    calibrated.save(parent := tmp_path / "parent")
    splits = ["train"] * 8 + ["validation"] * 3 + ["calibration"] * 20
    write_dataset(
        new := tmp_path / "new", raygcs.open_dataset().subset(slice(200, 231)), splits, {}
    )
    before = raygcs.evaluate(parent, data=new, split="validation")["scores"]["validation"]["error"]

    result = raygcs.train(from_=parent, data=new, epochs=2, out=tmp_path / "child")
    child = raygcs.load(result["model"])
    assert result["scores"]["validation"]["error"] <= 1.001 * before
    assert (child.calibration.cases, child.card.scalers) == (20, calibrated.card.scalers)
    weights = (each.weights()["lift.weight"] for each in (child, calibrated))
    assert (next(weights) - next(weights)).abs().max() < 0.01
    assert open_client().get_run(result["run_id"]).data.tags["parent_model"] == str(parent)


def test_going_on_is_refused_where_it_would_break_or_flatter(calibrated, held_out, tmp_path):
    calibrated.save(parent := tmp_path / "parent")
    with pytest.raises(InputError, match="has width=4, which its weights depend on"):
        raygcs.train(from_=parent, set=["width=8"], data=held_out.folder, out=tmp_path / "child")
    write_dataset(tmp_path / "old", held_out.subset(slice(2)), ["train", "validation"], {})
    with pytest.raises(InputError, match="trained on cases in the validation split"):
        raygcs.train(from_=parent, data=tmp_path / "old", out=tmp_path / "child")
    with pytest.raises(InputError, match="Give --model"):
        raygcs.train(out=tmp_path / "child")


def test_two_workers_learn_from_pairs_as_one_does(paired, tmp_path, two_devices):
    settings = {"width": 2, "features": False, "pretraining": 0.3, "batch_size": 3, "steps": 4}
    task = Task.prepare(Config(model="dim_adaptive", **settings), paired)
    one, two = fit(task).weights(), train_on_workers(task, 2, tmp_path / "t", print).weights()
    assert np.median([(one[k] - two[k]).abs().max() for k in one]) < 1e-5


def test_the_mlps_search_is_ranked_by_cross_validated_rmse(small, tmp_path):
    path = tmp_path / "short.yaml"
    path.write_text(space_path("mlp").read_text().replace("first: 300", "first: 3"))
    found = raygcs.tune(
        path, data=small.folder, trials=1, epochs=1, samples=2, set=["calibrate=no"]
    )
    client = open_client()
    experiment = client.get_run(found["run_id"]).info.experiment_id
    (trial,) = client.search_runs([experiment], "tags.trial = '0'")
    config = read_space(path, {}).trial_config(found["best"])
    by_fold = [fit(fold).card.scores["validation"] for fold in Task.prepare(config, small).folds(5)]
    expected = np.mean([scores["rmse"] for scores in by_fold])
    assert trial.data.metrics["validation_rmse"] == pytest.approx(expected, rel=2e-3)
    assert trial.data.metrics["folds"] == 5
    with pytest.raises(InputError, match="20 folds need as many realisations"):
        raygcs.tune("mlp", data=small.folder, folds=20)


def test_the_study_reports_every_strategy_and_route_and_resumes(paired, small, tmp_path):
    options = {
        "data": paired.folder,
        "out": tmp_path / "study",
        "few": 2,
        "counts": [4],
        "seeds": 1,
    }
    options |= {"models": ["dim_adaptive"], "strategies": ["shared latent space"]}
    options |= {"learning_rates": [0.01], "set": ["steps=3", "width=2"]}
    result = raygcs.transfer_study(**options)
    with (tmp_path / "study" / "dim_adaptive_scores.csv").open(encoding="utf-8") as table:
        rows = {(r["strategy"], r["boxes"], r["route"]): r for r in csv.DictReader(table)}
    assert {route for name, _, route in rows if name == "shared latent space"} == {
        "3D→3D",
        "2D→2D",
        "2D→3D",
        "3D→2D",
    }
    ours, alone = (
        float(rows[name, "2", "3D→3D"]["saturation_rmse"])
        for name in ("shared latent space", "boxes alone")
    )
    assert result["results"]["dim_adaptive"]["saturation_rmse_cut"] == pytest.approx(
        1 - ours / alone
    )

    saved = {path: path.stat().st_mtime_ns for path in (tmp_path / "study" / "runs").iterdir()}
    assert raygcs.transfer_study(**options)["results"] == result["results"]
    assert len(saved) == 5 and all(path.stat().st_mtime_ns == at for path, at in saved.items())
    with pytest.raises(InputError, match="raygcs simulate paired"):
        raygcs.transfer_study(data=small.folder, out=tmp_path / "other")
