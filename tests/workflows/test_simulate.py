from contextlib import contextmanager

import pytest

import raygcs
from raygcs import progress
from raygcs.errors import InputError

pytest.importorskip("opm")
pytestmark = pytest.mark.usefixtures("local_ray")

OPTIONS = {"cases": 12, "grid": "8x16", "seed": 0}


def test_an_interrupted_campaign_resumes_to_the_dataset_of_an_unbroken_one(tmp_path):
    unbroken = raygcs.simulate("radial", out=tmp_path / "unbroken", **OPTIONS)
    assert unbroken["cases"] == 12
    data = raygcs.open_dataset(tmp_path / "unbroken")
    rejected = {run["realisation"] for run in data.manifest.source["rejected"]}
    kept = {case.realisation for case in data}
    assert rejected and sorted(kept | rejected) == list(range(len(rejected) + 12))

    counts = []

    @contextmanager
    def impatient(title, total):
        def update(done, remark):
            counts.append(done)
            if len(counts) == 6:
                raise KeyboardInterrupt

        yield update

    out = tmp_path / "broken"
    with progress.shown_on(impatient):
        with pytest.raises(KeyboardInterrupt):
            raygcs.simulate("radial", out=out, **OPTIONS)
        with pytest.raises(InputError, match="not a dataset"):
            raygcs.open_dataset(out)
        resumed = raygcs.simulate("radial", out=out, **OPTIONS)
        assert raygcs.simulate("radial", out=out, **OPTIONS) == resumed
    assert resumed["fingerprint"] == unbroken["fingerprint"]
    assert len(counts) == len(rejected) + 12  # nothing ran twice
    assert sorted(path.name for path in out.iterdir()) == ["manifest.json", "shard-00000.parquet"]

    with pytest.raises(InputError, match="--seed 0` and is left as it is"):
        raygcs.simulate("radial", out=out, **OPTIONS | {"seed": 1})


def test_a_folder_with_other_contents_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        raygcs.simulate("radial", out=tmp_path, **OPTIONS)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]
