import os
import signal
import tracemalloc
from contextlib import nullcontext

import numpy as np
import psutil
import pytest
import ray
import xarray as xr
from mlflow import MlflowClient

import raygcs
from raygcs import progress
from raygcs.errors import InputError

pytestmark = pytest.mark.usefixtures("local_ray")
TINY = ["width=4", "head_width=8", "steps=4"]


@pytest.fixture(scope="module")
def model(calibrated, tmp_path_factory):
    calibrated.save(folder := tmp_path_factory.mktemp("calibrated") / "model")
    return folder


def test_one_actor_two_and_one_killed_give_the_same_file(model, calibrated, small, tmp_path):
    if ray.cluster_resources()["CPU"] < 2 or ray.cluster_resources().get("GPU") == 1:
        pytest.skip("needs two devices")
    killed = []

    def kill_an_actor(done, remark):
        if done == 2:
            own = psutil.Process().children(recursive=True)
            actors = (p for p in own if "ray::SamplingActor" in "".join(p.cmdline()))
            killed.append(max(actors, key=psutil.Process.create_time).pid)
            os.kill(killed[0], signal.SIGKILL)

    def run(name, actors):
        out = tmp_path / name
        raygcs.uq(model, small.folder, split="test", samples=420, seed=7, actors=actors, out=out)
        return xr.load_dataset(out)

    one, two = run("one.nc", 1), run("two.nc", 2)
    with progress.shown_on(lambda title, total: nullcontext(kill_an_actor)):
        survived = run("killed.nc", 2)
    assert killed
    xr.testing.assert_identical(one, two)
    xr.testing.assert_identical(one, survived)
    here = calibrated.uncertainty(small.split("test")[1], 420, seed=7)
    xr.testing.assert_allclose(one.isel(case=1, drop=True).drop_vars("split"), here, 1e-3, 1e-3)


def test_uq_writes_scores_pictures_and_names_what_is_outside(
    model, small, arrays, tmp_path, workspace
):
    given = {k: v[:3] if k in small.variables else v for k, v in arrays.items()}
    given["temperature"][1] = 250
    np.savez(tmp_path / "cases.npz", **given)
    with pytest.warns(
        UserWarning, match="1 of 3 cases are outside training.\n  Case 1: temperature is 250"
    ):
        result = raygcs.uq(model, tmp_path / "cases.npz", samples=16, out=tmp_path / "bands.nc")
    bands = xr.load_dataset(tmp_path / "bands.nc")
    assert bands.calibrated.values.tolist() == [True, False, True]
    assert bands.intervals == result["intervals"] == "uncalibrated in 1 of 3 cases"
    assert bands.caveats[1] == result["outside_training"][1]

    true, inside = given["saturation"], given["active"][:, None]
    assert bands.saturation_std_aleatoric.dims == ("case", "time", "z", "r")
    np.testing.assert_array_equal(bands.saturation_upper.notnull(), inside & (true >= 0))
    plume = np.fmax(true, bands.saturation_mean.values) > 0.01
    held = (bands.saturation_lower.values <= true) & (true <= bands.saturation_upper.values)
    picp = np.mean([case[where].mean() for case, where in zip(held, plume, strict=True)])
    assert result["interval_scores"]["saturation_plume"]["picp"] == pytest.approx(picp, abs=1e-3)

    client = MlflowClient(f"sqlite:///{workspace}/mlflow.db")
    assert client.get_run(result["run_id"]).data.metrics["saturation_plume_picp"] == pytest.approx(
        picp, abs=1e-3
    )
    pictures = {each.path for each in client.list_artifacts(result["run_id"], "uncertainty")}
    assert pictures >= {
        f"uncertainty/{name}.png" for name in ("case_0", "case_2_derived", "reliability")
    }


def test_memory_does_not_grow_with_the_samples(calibrated, small):
    def peak(samples):
        tracemalloc.start()
        calibrated.uncertainty(small[0], samples)
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    peak(2)
    assert peak(600) < 1.2 * peak(150)


def test_an_ensemble_is_trained_on_ray_and_calibrated_or_not(small, tmp_path, workspace):
    options = {"model": "plumenet", "data": small.folder}
    with pytest.warns(UserWarning, match="has 1 calibration cases, and 95% intervals need 20"):
        result = raygcs.train(
            **options, set=[*TINY, "ensemble=3", "dropout=0"], out=tmp_path / "three"
        )
    bands = raygcs.load(tmp_path / "three").uncertainty(small[0])
    assert bands.method == "an ensemble of 3 and a predicted variance" and not bands.calibrated
    assert bands.saturation_std_epistemic.max() > 0 and result["calibration_cases"] == 1
    client = MlflowClient(f"sqlite:///{workspace}/mlflow.db")
    run = client.get_run(result["run_id"])
    assert (
        len(client.search_runs([run.info.experiment_id], "attributes.run_name like 'member-%'"))
        == 3
    )

    raygcs.train(**options, set=[*TINY, "ensemble=2", "calibrate=false"], out=tmp_path / "plain")
    plain = raygcs.load(tmp_path / "plain").uncertainty(small[0], 16)
    assert plain.intervals == "uncalibrated" and plain.saturation_std_aleatoric.max() == 0


def test_an_interrupted_calibration_keeps_the_training_and_can_be_made_up(
    small, held_out, tmp_path, interrupted
):
    with interrupted("Measuring errors", 1):
        raygcs.train(
            model="plumenet", data=small.folder, set=[*TINY, "features=false"], out=tmp_path / "m"
        )
    assert raygcs.info(tmp_path / "m")["calibration_cases"] == 0
    with pytest.raises(InputError, match="was trained on .* Leave --unseen out"):
        raygcs.calibrate(tmp_path / "m", data=small.folder, unseen=True, out=tmp_path / "c")
    raygcs.calibrate(tmp_path / "m", data=held_out.folder, out=tmp_path / "c")
    assert raygcs.load(tmp_path / "c").uncertainty(small[0], 16).calibrated


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 1}, "level is 1; give a fraction"),
        ({"samples": 10**6 + 1}, "give a value from 2 to 1,000,000"),
        ({"actors": 4000}, "the cluster has room for"),
    ],
)
def test_an_impossible_request_is_refused_and_writes_nothing(
    model, small, tmp_path, options, message
):
    with pytest.raises(InputError, match=message):
        raygcs.uq(model, small.folder, out=tmp_path / "bands.nc", **options)
    assert not any(tmp_path.iterdir())
