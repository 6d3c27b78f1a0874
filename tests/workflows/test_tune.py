import json

import pytest
import ray

import raygcs
from raygcs.errors import InputError
from raygcs.tracking.run import Run

pytestmark = pytest.mark.usefixtures("local_ray", "workspace")


def children(run_id):
    run = Run.find(run_id)
    found = run.client.search_runs([run.experiment], f"tags.mlflow.parentRunId = '{run_id}'")
    return sorted(found, key=lambda child: child.info.run_name)


def test_a_diverging_trial_fails_alone(small, tmp_path):
    space = tmp_path / "risky.yaml"
    space.write_text(
        "config: {model: fno, width: 4, modes: 2, epochs: 1}\n"
        "search: {learning_rate: [0.01, 0.003, 1e30], dropout: {low: 0.1, high: 0.2}}\n"
        "first_trial: {learning_rate: 1e30}\n"
        "rungs: {first: 3, count: 1}"
    )
    result = raygcs.tune(space, data=small.folder, trials=5, samples=4)
    assert result["best"]["learning_rate"] < 1 and result["champion"]
    trials = children(result["run_id"])
    assert len(trials) == 5 and result["outcomes"]["failed"] >= 1
    for trial in trials:
        diverged = trial.data.params["learning_rate"] == "1e+30"
        assert trial.info.status == ("FAILED" if diverged else "FINISHED")
        assert diverged == ("diverged" in trial.data.tags.get("mlflow.note.content", ""))


def test_the_same_name_resumes_and_repeats_nothing(small, tiny_space, workspace, interrupted):
    options = {"data": small.folder, "trials": 6, "samples": 4, "name": "twice"}

    def saved():
        return json.loads((workspace / "studies/twice/study.json").read_text())

    with interrupted("Searching", 3):
        raygcs.tune(tiny_space, **options)
    assert {group["state"] for group in ray.util.placement_group_table().values()} == {"REMOVED"}
    before = saved()
    assert len(before["trials"]) == 3

    result = raygcs.tune(tiny_space, **options)
    assert result["run_id"] == before["run_id"] and saved()["trials"][:3] == before["trials"]
    trials = children(result["run_id"])
    assert [trial.info.run_name for trial in trials] == [f"trial-00{i}" for i in range(6)]
    assert len({trial.data.params["learning_rate"] for trial in trials}) == 6
    assert raygcs.tune(tiny_space, **options) == result

    with pytest.raises(InputError, match="other search space or settings"):
        raygcs.tune(tiny_space, **options, seed=1)
    with pytest.raises(InputError, match="other data"):
        raygcs.tune(tiny_space, **options | {"data": None})
