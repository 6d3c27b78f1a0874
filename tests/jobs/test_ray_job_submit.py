"""The main job on a real Ray head, as the README submits it."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from mlflow import MlflowClient

import raygcs
from raygcs.cluster.session import private_settings

ROOT, BIN = Path(__file__).parents[2], Path(sys.executable).parent
SHORT = ["--trials", "2", "--epochs", "1", "--samples", "4", "--set", "width=2", "--set", "modes=1"]


@pytest.fixture(scope="module")
def head(tmp_path_factory, free_port):
    """The environment in which `ray job submit` reaches a running head."""
    dashboard, workspace = free_port(), tmp_path_factory.mktemp("cluster workspace")
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        environment = os.environ | private_settings(Path(home))
        environment["PATH"] = f"{BIN}{os.pathsep}{os.environ['PATH']}"
        environment["RAYGCS_HOME"] = str(workspace)
        environment["RAY_API_SERVER_ADDRESS"] = f"http://127.0.0.1:{dashboard}"
        ports = [f"--port={free_port()}", f"--dashboard-port={dashboard}"]
        ports += [f"--dashboard-agent-listen-port={free_port()}"]
        start = [BIN / "ray", "start", "--head", "--block", "--num-cpus=2", *ports]
        process = psutil.Popen(start, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL)
        try:
            deadline = time.monotonic() + 120
            while subprocess.run(
                [BIN / "ray", "job", "list"], env=environment, capture_output=True
            ).returncode:
                assert process.poll() is None and time.monotonic() < deadline
            yield environment
        finally:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            for survivor in psutil.wait_procs(family, timeout=15)[1]:
                survivor.kill()


def submit(head, options, *program):
    command = [BIN / "ray", "job", "submit", *options, "--", "python", *program]
    return subprocess.run(command, cwd=ROOT, env=head, capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize("options", [[], ["--working-dir", "."]], ids=["installed", "working-dir"])
def test_the_job_runs_and_its_results_outlive_it(head, options, monkeypatch):
    name = f"job-{len(options)}"
    done = submit(head, options, "jobs/tune_ufno.py", *SHORT, "--register-as", name)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Next:" in done.stdout and len(done.stdout.splitlines()) < 80
    assert "working_dir_files" not in done.stdout[done.stdout.index("Next:") :]

    client = MlflowClient(f"sqlite:///{head['RAYGCS_HOME']}/mlflow.db")
    run = client.get_run(client.get_model_version_by_alias(name, "champion").run_id)
    assert run.info.status == "FINISHED" and run.info.artifact_uri.startswith(
        Path(head["RAYGCS_HOME"]).as_uri()
    )
    monkeypatch.setenv("RAYGCS_HOME", head["RAYGCS_HOME"])
    scores = raygcs.evaluate(f"models:/{name}@champion")["scores"]["test"]
    assert scores["error"] == pytest.approx(run.data.metrics["test_error"], rel=1e-4)


def test_the_comparison_runs_as_a_job(head, small, tmp_path):
    options = ["--models", "unet", "--target", "saturation", "--seeds", "1", "--sweep-seeds", "0"]
    options += ["--epochs", "1", "--learning-rates", "0.01", "--set", "width=2"]
    places = ["--data", small.folder, "--out", tmp_path / "study"]
    done = submit(head, ["--working-dir", "."], "jobs/compare_models.py", *options, *places)
    assert done.returncode == 0, done.stdout + done.stderr
    assert (
        "use U-Net" in done.stdout and "use U-Net" in (tmp_path / "study/report.html").read_text()
    )


def test_a_result_is_not_written_into_the_jobs_temporary_copy(head):
    done = submit(head, ["--working-dir", "."], "-m", "raygcs", "export", "--out", "lost.nc")
    assert done.returncode and "Give an absolute path" in done.stdout
