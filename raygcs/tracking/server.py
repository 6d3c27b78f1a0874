"""The MLflow UI over the tracking store, on loopback."""

import atexit
import os
import socket
import subprocess
import sys
import time

from raygcs.errors import InputError, RunError
from raygcs.files import workspace
from raygcs.tracking.store import experiment_id, is_server, open_client

HOST, START_SECONDS = "127.0.0.1", 120


def serve(port: int) -> tuple[str, int | None]:
    """The page of the experiment's runs, and the id of the server's process if one was needed.

    The server ends when this process does.
    """
    client = open_client()
    page = f"/#/experiments/{experiment_id(client)}/runs?workflowType=machine_learning"
    if is_server(client.tracking_uri):
        return client.tracking_uri.rstrip("/") + page, None
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        raise InputError(f"Port {port} cannot be used ({error}). Choose another --port.") from None

    log = workspace() / "ui.log"
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--no-serve-artifacts"]
    command += ["--host", HOST, "--port", str(port), "--workers", "1"]
    command += ["--default-artifact-root", (workspace() / "artifacts").as_uri()]
    settings = {
        "MLFLOW_BACKEND_STORE_URI": client.tracking_uri,  # a password would show in `ps`
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # nine processes that the UI does not need
    }
    with log.open("w") as output:
        server = subprocess.Popen(
            command, env=os.environ | settings, cwd=workspace(), stdout=output, stderr=output
        )
    atexit.register(server.wait)
    atexit.register(server.terminate)
    deadline = time.monotonic() + START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                return f"http://{HOST}:{port}{page}", server.pid
        time.sleep(0.1)
    raise RunError(f"MLflow's server did not start. Its output is in {log}.")
