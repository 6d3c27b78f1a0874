import shutil
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr
from sklearn.metrics import r2_score

import raygcs
from raygcs.schema.variables import VARIABLES


def test_help_and_import_load_none_of_torch_ray_and_mlflow():
    probe = (
        "import sys; from raygcs.cli.main import run; run(['--help']); run(['tune', '--help']);"
        "print({'torch', 'ray', 'mlflow'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", probe], text=True)
    assert "--trials" in output and output.strip().endswith("set()")


def test_info_describes_data_and_surrogates(command, small, trained, trained_folder):
    assert command("info", small.folder, "--json")["cases"] == 16
    described = command("--json", "info", trained_folder)
    assert described["parameters"] == trained.network.parameter_count
    assert "10 train, 3 validation" in command("info", small.folder).stdout
    assert "relative L2" in command("info", trained_folder).stdout


def test_evaluate_agrees_with_the_files_of_predict_and_export(
    command, small, trained_folder, tmp_path
):
    command(
        "predict", trained_folder, small.folder, "--split", "test", "--out", tmp_path / "ours.nc"
    )
    command("export", small.folder, "--split", "test", "--out", tmp_path / "true.nc")
    scores = command("evaluate", trained_folder, "--data", small.folder, "--json")["scores"]["test"]
    ours, true = (
        xr.load_dataset(tmp_path / f"{name}.nc").pressure_buildup for name in ("ours", "true")
    )
    inside = true.notnull().values
    assert (ours.notnull().values == inside).all()
    expected = r2_score(true.values[inside], ours.values[inside])
    assert scores["pressure_buildup_r2"] == pytest.approx(expected, abs=1e-5)


def test_a_file_without_outputs_can_be_predicted_on(
    arrays, small, trained, trained_folder, tmp_path
):
    inputs = {k: v for k, v in arrays.items() if k not in VARIABLES or not VARIABLES[k].output}
    np.savez(tmp_path / "sites.npz", **inputs)
    raygcs.import_data(tmp_path / "sites.npz", out=tmp_path / "sites")
    for source in ("sites.npz", "sites"):
        raygcs.predict(trained_folder, tmp_path / source, out=tmp_path / "out.nc", overwrite=True)
        written = xr.load_dataset(tmp_path / "out.nc").saturation[4]
        np.testing.assert_allclose(written, trained.predict(small[4]).saturation, atol=1e-5)
    with pytest.raises(raygcs.InputError, match="has no saturation"):
        raygcs.train(model="fno", data=tmp_path / "sites", out=tmp_path / "model")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("tune ufon", "Did you mean 'ufno'"),
        ("tune ufno --set dropuot=0.1", "Did you mean 'dropout'"),
        ("tune ufno --set dropout=0", "cannot be sampled"),
        ("tune ufno --trials 0", "--trials is 0"),
        ("tune ufno --name ../up", "--name is"),
        ("tune ufno --trails 3", "--trails"),
        ("tune ufno --data nowhere", "nowhere is not a dataset"),
        ("train --model resnet --out unused", "resnet"),
        ("train --model fno --epochs 0 --out unused", "epochs is 0"),
        ("train --model fno --workers 9 --out unused", "batch size"),
        ("compare --models fno vnte --out unused", "vnte"),
        ("compare --models fno --sweep unet --out unused", "not among --models"),
        ("compare --epochs 1 --minutes 1 --out unused", "choose one budget"),
        ("compare --set seed=1 --out unused", "--seeds"),
        ("compare --lambdas 0.1 -1 --out unused", "lambdas.1 is -1"),
        ("compare --cases 45 --out unused", "--cases is 45"),
        ("export --split tset --out unused.nc", "tset"),
        ("simulate radial --cases 3 --grid 500x500 --out unused", "96x200"),
    ],
)
def test_bad_input_exits_2_with_one_line_naming_it(command, arguments, named):
    done = command(*arguments.split(), status=2)
    assert named in done.stderr and len(done.stderr.splitlines()) == 1 and not done.stdout


def test_a_damaged_dataset_stops_a_search_before_it_starts(command, small, tmp_path, workspace):
    shard = shutil.copytree(small.folder, tmp_path / "data") / "shard-00000.parquet"
    shard.write_bytes(shard.read_bytes()[::-1])
    assert str(shard) in command("tune", "ufno", "--data", shard.parent, status=2).stderr
    assert not (workspace / "mlflow.db").exists()


def test_a_dead_ray_address_is_refused_not_waited_for(command, small, tmp_path):
    arguments = ("train", "--model", "fno", "--data", small.folder, "--out", tmp_path / "model")
    assert "no Ray answers" in command(*arguments, status=2, RAY_ADDRESS="127.0.0.1:9").stderr
