import csv
import shutil
from pathlib import Path

import pytest

import raygcs
from raygcs.errors import InputError
from raygcs.tracking.run import Run

pytestmark = pytest.mark.usefixtures("local_ray")


@pytest.fixture(scope="module")
def options(small, tmp_path_factory):
    folder = tmp_path_factory.mktemp("comparison")
    return {
        "data": shutil.copytree(small.folder, folder / "<i>mine & yours"),
        "out": folder / "study",
        "models": ["fno", "vnet"],
        "target": "pressure_buildup",
        "epochs": 2,
        "seeds": 2,
        "sweep": ["fno"],
        "lambdas": [1],
        "gradients": ["radial"],
        "learning_rates": [0.01, 1e30],
        "set": ["width=2", "modes=2"],
    }


@pytest.fixture(scope="module")
def resumed(options, interrupted):
    """The result of a comparison that was interrupted, and the runs that it had finished."""

    with interrupted("Training", 2):
        raygcs.compare(**options)
    finished = {path: path.read_text() for path in options["out"].glob("runs/*/outcome.json")}
    return raygcs.compare(**options), finished


def table(options, name):
    with (options["out"] / f"{name}.csv").open() as file:
        return list(csv.DictReader(file))


def test_a_comparison_resumes_and_tracks_each_run_once(resumed):
    result, finished = resumed
    assert (result["pilots"], result["runs"], result["failed"]) == (4, 5, 0)
    assert len(finished) == 6 and all(path.read_text() == text for path, text in finished.items())
    run = Run.find(result["run_id"])
    children = run.client.search_runs([run.experiment], f"tags.mlflow.parentRunId = '{run.id}'")
    assert len({child.info.run_name for child in children}) == len(children) == 9
    for child in children:  # so no model was given the rate that diverged
        failed = child.data.params["learning_rate"] == "1e+30"
        assert child.info.status == ("FAILED" if failed else "FINISHED")
        assert ("test_error" in child.data.metrics) == ("pilot" not in child.info.run_name)
    assert "report.html" in {file.path for file in run.client.list_artifacts(run.id)}


def test_the_tables_say_what_evaluate_says_of_the_saved_surrogates(resumed, options):
    advice = resumed[0]["recommendations"]["pressure_buildup"]
    seed = str(raygcs.info(advice["surrogate"])["config"]["seed"])
    for split in ("train", "validation", "test"):
        scores = raygcs.evaluate(advice["surrogate"], data=options["data"], split=split)["scores"]
        wanted = {"model": advice["model"], "seed": seed, "split": split, "lambda_r": "0.01"}
        (row,) = (row for row in table(options, "runs") if wanted.items() <= row.items())
        for measure in ("relative_l2", "relative_l2_dr", "relative_l2_dz", "rmse", "r2", "mre"):
            expected = scores[split][f"pressure_buildup_{measure}"]
            assert float(row[measure]) == pytest.approx(expected, rel=1e-3, abs=1e-5)
    best, other = table(options, "pressure_buildup_ranking")
    assert float(best["validation_error"]) < float(other["validation_error"])
    assert int(best["peak_mb"]) > 0 and int(best["steps"]) == 6


def test_the_report_stands_alone_in_a_browser(resumed, options, page, tmp_path):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    alone = Path(shutil.copy(resumed[0]["report"], tmp_path))
    page.goto(alone.as_uri())
    assert page.inner_text("h1").endswith("<i>mine & yours")
    statement = resumed[0]["recommendations"]["pressure_buildup"]["statement"]
    assert page.inner_text("h1 + p") == statement and "spread between seeds" in statement
    widths = page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth)")
    assert len(widths) >= 6 and min(widths) > 500
    with page.expect_download() as download:
        page.get_by_role("link", name="runs.csv").click()
    assert download.value.path().read_text() == (options["out"] / "runs.csv").read_text()
    assert {url for url in requests if not url.startswith("data:")} == {alone.as_uri()}


def test_other_terms_or_other_contents_in_the_folder_are_refused(resumed, options):
    for change, message in (
        ({"epochs": 3}, "another budget"),
        ({"data": None}, "other data"),
        ({"out": options["data"]}, "already exists"),
    ):
        with pytest.raises(InputError, match=message):
            raygcs.compare(**options | change)
