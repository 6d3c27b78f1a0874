import signal
import subprocess
import sys

import psutil
from mlflow import MlflowClient


def test_a_stopped_training_says_so_and_leaves_no_process(small, workspace, tmp_path):
    options = ["--model", "fno", "--data", small.folder, "--minutes", "10", "--out", tmp_path / "m"]
    command = [sys.executable, "-m", "raygcs", "train", *options]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while "Training" not in (line := process.stderr.readline()):
            assert line
        family = process.children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert (process.stderr.read(), process.wait(60)) == ("raygcs: interrupted.\n", 1)
    assert all(p.status() == psutil.STATUS_ZOMBIE for p in psutil.wait_procs(family, 30)[1])
    client = MlflowClient(f"sqlite:///{workspace}/mlflow.db")
    (run,) = client.search_runs([client.get_experiment_by_name("raygcs").experiment_id])
    assert run.info.status == "KILLED" and not (tmp_path / "m").exists()
