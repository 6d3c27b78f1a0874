import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

import raygcs
import raygcs.tracking  # switches MLflow's telemetry off before any test imports it
from raygcs import progress
from raygcs.data.writer import write_dataset
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import Prior, read_prior
from raygcs.training.calibration import calibrate, calibration_cases
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

settings.register_profile("seeded", derandomize=True, max_examples=25, deadline=None, database=None)
settings.load_profile("seeded")

TINY = {"width": 4, "modes": 2, "head_width": 8, "features": False}
TINY_SPACE = """
config: {model: ufno, width: 4, modes: 2, head_width: 8, epochs: 2}
search:
  learning_rate: {low: 1e-3, high: 1e-2, log: true}
  lambda_r_saturation: [0, 0.01]
rungs: {first: 2, growth: 2, count: 2}
"""


@pytest.fixture(scope="session", autouse=True)
def _no_outside_services(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("RAY_ADDRESS", "MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
            patch.delenv(name, raising=False)
        patch.setenv("RAYGCS_HOME", str(tmp_path_factory.mktemp("workspace")))
        yield


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("RAYGCS_HOME", str(tmp_path / "new workspace"))
    return tmp_path / "new workspace"


@pytest.fixture(scope="module")
def local_ray():
    from raygcs.cluster.session import connected

    with connected():
        yield


@pytest.fixture
def two_devices(local_ray):
    from raygcs.cluster.resources import one_device

    if one_device().slots() < 2:
        pytest.skip("needs two devices")


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """Sixteen real cases."""
    folder = tmp_path_factory.mktemp("small") / "data"
    splits = ["train"] * 10 + ["validation"] * 3 + ["calibration"] + ["test"] * 2
    write_dataset(folder, raygcs.open_dataset().subset(slice(16)), splits, {})
    return raygcs.open_dataset(folder)


@pytest.fixture(scope="session")
def plain_layers():
    """A section or box of uniform, flat, still rock with one well, but for what is changed."""
    plain = {"log_perm_variance": 0, "porosity_variance": 0, "wells": 1, "regional_gradient": 0}
    plain |= {"dip_x": 0, "dip_y": 0, "fold_amplitude": 0, "open_west": 1, "injection_time": 30}

    def draw(shape, **changes):
        kind = "box" if len(shape) == 3 else "section"
        prior = read_prior(kind)
        values = prior.at(np.full(len(prior.varied), 0.5)) | plain | changes
        fixed = Prior(values={name: (value,) for name, value in values.items()})
        return Plan(kind=kind, cases=1, shape=shape, seed=0, prior=fixed).draw(0)[0]

    return draw


@pytest.fixture(scope="session")
def paired(tmp_path_factory):
    """Ten boxes with their sections, from Flow."""
    pytest.importorskip("opm")
    folder, plan = tmp_path_factory.mktemp("paired") / "data", Plan.default("paired", (5, 3, 6), 0)
    boxes, sections = zip(*(plan.run((i, None)) for i in range(10)), strict=True)
    splits = ["train"] * 6 + ["validation"] * 2 + ["test"] * 2
    source = {"plan": plan.model_dump(mode="json")}
    write_dataset(folder / "sections", sections, splits, source)
    write_dataset(folder, boxes, splits, source)
    return raygcs.open_dataset(folder)


@pytest.fixture
def arrays(small):
    """The contents of a valid array file."""
    cases = list(small)
    z_edges, r_edges = map(np.array, small.grid.edges)
    named = {name: np.stack([case[name] for case in cases]) for name in small.variables}
    return named | {"z_edges": z_edges, "r_edges": r_edges, "time": np.array(small.grid.time)}


@pytest.fixture(scope="session")
def tiny_task(small):
    return lambda **changes: Task.prepare(Config(**TINY | changes), small)


@pytest.fixture(scope="session")
def trained(tiny_task):
    return fit(tiny_task(steps=30, dropout=0.2))


@pytest.fixture(scope="session")
def trained_folder(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "model"
    trained.save(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_space(tmp_path_factory):
    path = tmp_path_factory.mktemp("space") / "tiny.yaml"
    path.write_text(TINY_SPACE)
    return path


@pytest.fixture(scope="session")
def interrupted():
    """The block must be ended by a Ctrl-C, which comes when that much of a stage is done."""

    @contextmanager
    def at(stage, count):
        def display(title, total):
            def update(done, remark):
                if (title, done) == (stage, count):
                    raise KeyboardInterrupt

            return nullcontext(update)

        with progress.shown_on(display), pytest.raises(KeyboardInterrupt):
            yield

    return at


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            return probe.getsockname()[1]

    return find


@pytest.fixture
def page():
    """A page in the Chromium on PATH."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on PATH")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1600, "height": 1000})
        browser.close()


@pytest.fixture(scope="session")
def command():
    """Run `raygcs` as a user does."""

    def run(*arguments, status=0, **environment):
        script = Path(sys.executable).with_name("raygcs")
        done = subprocess.run(
            [script, *map(str, arguments)],
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=900,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if "--json" in arguments and not status else done

    return run


@pytest.fixture(scope="session")
def held_out(tmp_path_factory):
    """Real cases, with enough of them held out to calibrate and to test that."""
    folder = tmp_path_factory.mktemp("held_out") / "data"
    splits = ["train"] * 57 + ["validation"] * 3 + ["calibration"] * 40 + ["test"] * 40
    write_dataset(folder, raygcs.open_dataset().subset(slice(140)), splits, {})
    return raygcs.open_dataset(folder)


@pytest.fixture(scope="session")
def calibrated(held_out):
    config = Config(model="plumenet", width=4, head_width=8, steps=40, dropout=0.2)
    surrogate = fit(Task.prepare(config, held_out))
    surrogate.calibration = calibrate(surrogate, *calibration_cases(surrogate, held_out))
    return surrogate
