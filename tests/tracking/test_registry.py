import mlflow.pyfunc
import numpy as np
import pytest
import xarray as xr

import raygcs
from raygcs.errors import InputError
from raygcs.tracking.registry import log_model, register
from raygcs.tracking.run import Run


def test_champion_moves_only_to_a_better_model_on_the_same_validation_data(
    trained, small, workspace
):
    def challenge(error, **changes):
        card = trained.card.model_copy(
            update={"scores": {"validation": {"error": error}}} | changes
        )
        run = Run.create("challenger", small)
        entry = register(run, "ufno", card)
        assert register(run, "ufno", card).uri == entry.uri  # safe to repeat
        holder = int(run.client.get_model_version_by_alias("ufno", "champion").version)
        assert entry.champion == (entry.uri == f"models:/ufno/{holder}")
        return holder

    assert challenge(0.5) == 1
    assert challenge(0.6) == 1
    assert challenge(0.5) == 1
    assert challenge(0.1, validation_fingerprint="easier data") == 1
    assert (
        challenge(0.1, config=trained.config.model_copy(update={"targets": ("saturation",)})) == 1
    )
    assert challenge(0.4) == 6


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_pyfunc_predicts_what_the_surrogate_does(
    trained, trained_folder, small, arrays, dtype, monkeypatch, tmp_path
):
    run = Run.create("logged", small)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", run.client.tracking_uri)  # or it makes one here
    log_model(run, trained_folder)
    artifact = f"{run.client.get_run(run.id).info.artifact_uri}/model"
    model = mlflow.pyfunc.load_model(artifact)
    fields = model.predict({name: values[:2].astype(dtype) for name, values in arrays.items()})
    np.testing.assert_array_equal(fields["saturation"][1], trained.predict(small[1]).saturation)
    raygcs.export(small.folder, split="test", out=tmp_path / "test.nc")
    fields = model.predict(xr.load_dataset(tmp_path / "test.nc"))
    np.testing.assert_array_equal(fields["saturation"][1], trained.predict(small[15]).saturation)
    assert not [f for f in run.client.list_artifacts(run.id, "model") if f.path.endswith(".pkl")]


def test_every_form_of_uri_loads_from_the_workspace_and_nothing_is_written_here(
    trained, trained_folder, small, workspace, tmp_path, monkeypatch
):
    (here := tmp_path / "here").mkdir()
    monkeypatch.chdir(here)
    run = Run.create("logged", small)
    log_model(run, trained_folder)
    register(run, "ufno", trained.card)
    for uri in (
        "models:/ufno@champion",
        "models:/ufno/1",
        "models:/ufno/latest",
        f"runs:/{run.id}/model",
    ):
        assert raygcs.load(uri).card == trained.card
    assert not any(here.iterdir())
    for uri in ("models:/ufno", "models:/ufno/2", "models:/ufno@best", "models:/fno/latest"):
        with pytest.raises(InputError, match=uri):
            raygcs.load(uri)


def test_a_run_is_closed_however_its_work_ends(small):
    for error, status in ((ValueError, "FAILED"), (KeyboardInterrupt, "KILLED")):
        run = Run.create("doomed", small)
        with pytest.raises(error), run.running():
            raise error
        assert run.client.get_run(run.id).info.status == status
