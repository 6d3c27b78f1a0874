import itertools
from contextlib import closing

import numpy as np
import pytest
import xarray as xr
from mlflow import MlflowClient

import raygcs
from raygcs.cluster import stream
from raygcs.cluster.train import train_on_workers
from raygcs.errors import InputError, RunError
from raygcs.training.fit import fit

pytestmark = pytest.mark.usefixtures("local_ray")


def test_ray_data_delivers_the_cases_asked_for_in_order_across_windows():
    data = raygcs.open_dataset()
    chunks = np.random.default_rng(0).integers(len(data), size=(20, 7))
    streamed = list(stream.stream(data, chunks))
    for ours, direct in zip(streamed, data.subset(chunks.ravel()), strict=True):
        assert ours.realisation == direct.realisation
        for name in direct.values:
            np.testing.assert_array_equal(ours[name], direct[name])


def test_an_endless_stream_reads_a_bounded_way_ahead():
    asked = itertools.count()
    endless = (np.array([next(asked) % 400]) for _ in itertools.count())
    with closing(stream.stream(raygcs.open_dataset(), endless)) as cases:
        assert len(list(itertools.islice(cases, 100))) == 100
    assert next(asked) <= 100 + 2 * stream.CHUNKS_PER_WINDOW


@pytest.mark.usefixtures("two_devices")
@pytest.mark.parametrize("more", [{}, {"model": "plumenet", "features": True, "bayes": True}])
def test_two_workers_reach_the_result_of_one_process(tiny_task, small, tmp_path, more):
    """With an uneven share of each batch, dropout, and batch statistics."""
    task, news = tiny_task(steps=8, batch_size=3, dropout=0.2, precision="float32", **more), []
    shared, alone = train_on_workers(task, 2, tmp_path / "run", news.append), fit(task)
    assert shared.card.scores["validation"] == pytest.approx(alone.card.scores["validation"], 1e-3)
    xr.testing.assert_allclose(shared.predict(small[0]), alone.predict(small[0]), atol=5e-3)
    assert [report.step for report in news if not isinstance(report, float)] == [4, 8]


def test_train_saves_a_surrogate_and_tracks_its_curve(small, tmp_path, workspace):
    (tmp_path / "sizes.yaml").write_text("width: 4\nmodes: 2\nepochs: 99")
    result = raygcs.train(
        model="fno",
        data=small.folder,
        target="saturation",
        epochs=3,
        config=tmp_path / "sizes.yaml",
        set=["learning_rate=1e-2"],
        out=tmp_path / "model",
    )
    assert list(raygcs.load(tmp_path / "model").predict(small[0])) == ["saturation", "dissolved"]
    client = MlflowClient(f"sqlite:///{workspace}/mlflow.db")
    run, curve = (
        client.get_run(result["run_id"]),
        client.get_metric_history(result["run_id"], "validation_error"),
    )
    assert (run.info.status, run.data.params["learning_rate"]) == ("FINISHED", "0.01")
    assert [point.step for point in curve] == [3, 6, 9]
    scores = raygcs.evaluate(
        f"runs:/{result['run_id']}/model", data=small.folder, split="validation"
    )
    assert scores["scores"]["validation"]["error"] == pytest.approx(
        min(p.value for p in curve), 1e-4
    )


def test_a_diverging_run_says_so_and_leaves_no_surrogate(small, tmp_path):
    with pytest.raises(RunError, match=r"^Training diverged"):
        raygcs.train(model="fno", data=small.folder, set=["learning_rate=1e30"], out=tmp_path / "m")
    assert not any(tmp_path.iterdir())


def test_more_resources_than_the_cluster_has_are_refused(small, tiny_space, tmp_path, workspace):
    with pytest.raises(InputError, match="--workers is 4000.*the cluster has"):
        raygcs.train(
            model="fno", data=small.folder, workers=4000, batch_size=4000, out=tmp_path / "m"
        )
    with pytest.raises(InputError, match="No node has 4000 CPUs"):
        raygcs.tune(tiny_space, data=small.folder, cpus_per_trial=4000)
    assert not (workspace / "mlflow.db").exists()
