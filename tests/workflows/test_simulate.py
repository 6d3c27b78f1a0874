import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

import raygcs
from raygcs import progress
from raygcs.errors import InputError

pytest.importorskip("opm")
pytestmark = pytest.mark.usefixtures("local_ray")

OPTIONS = {"cases": 12, "grid": "8x16", "seed": 0, "design": "random"}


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


def test_pairs_share_their_splits_and_grow_together(tmp_path, interrupted):
    out, options = tmp_path / "pairs", {"grid": "5x3x4", "seed": 2}
    assert raygcs.simulate("paired", cases=4, out=out, **options)["geometry"] == "box"
    before = raygcs.open_dataset(out).splits
    with interrupted("Simulating", 1):
        raygcs.simulate("paired", cases=3, out=out, append=True, prior="tilted", **options)
    assert len(raygcs.open_dataset(out)) == 4
    raygcs.simulate("paired", cases=3, out=out, append=True, prior="tilted", **options)

    boxes = raygcs.open_dataset(out)
    assert boxes.splits[:4] == before and boxes.sections.splits == boxes.splits
    assert len({case.realisation for case in boxes}) == 7 and boxes[6].parameters["dip_x"] > 8
    for box, section in zip(boxes.split("train"), boxes.split("train").sections, strict=True):
        assert (box.realisation, box["rate"]) == (section.realisation, section["rate"])
        assert section.grid.shape == (5, 4)
    with pytest.raises(InputError, match="pairs can be appended to pairs"):
        raygcs.simulate("box", cases=1, out=out, append=True, **options)


def test_an_adaptive_design_resumes_and_its_focused_runs_only_train(tmp_path, interrupted):
    options = {"cases": 10, "grid": "5x6", "design": "adaptive"}
    unbroken = raygcs.simulate("section", out=tmp_path / "unbroken", **options)
    with interrupted("Simulating", 9):
        raygcs.simulate("section", out=tmp_path / "broken", **options)
    resumed = raygcs.simulate("section", out=tmp_path / "broken", **options)
    assert resumed["fingerprint"] == unbroken["fingerprint"]
    data = raygcs.open_dataset(tmp_path / "broken")
    bands = [int(8 * (case["rate"] - 0.5) / 1.5) for case in data if case.realisation < 8]
    assert len(set(bands)) == len(bands) > 5 and data.splits[8:] == ["train"] * 2


def test_an_edited_prior_does_not_continue_the_runs_of_the_old_one(tmp_path, interrupted):
    prior, options = tmp_path / "mine.yaml", {"cases": 3, "grid": "2x4", "out": tmp_path / "data"}
    prior.write_text("rate: 0.2")
    with interrupted("Simulating", 1):
        raygcs.simulate("radial", prior=prior, **options)
    prior.write_text("rate: 0.3")
    with pytest.raises(InputError, match="before the prior was edited"):
        raygcs.simulate("radial", prior=prior, **options)


def test_without_the_simulator_the_message_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "opm", None)
    with pytest.raises(InputError, match=r"not installed.*pip install .*\[simulate\]"):
        raygcs.simulate("box", cases=1, out=tmp_path / "data")
    assert not any(tmp_path.iterdir())


def test_a_killed_command_resumes_to_the_dataset_of_an_unbroken_one(tmp_path):
    options = {"cases": 14, "grid": "5x8", "fine_grid": "10x16"}
    unbroken = raygcs.simulate("section", out=tmp_path / "unbroken", **options)
    out = tmp_path / "killed"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    command = [sys.executable, "-m", "raygcs", "simulate", "section", *flags, f"--out={out}"]
    with psutil.Popen(command) as process:
        while len(list(out.glob("unfinished/section/*.parquet"))) < 3:
            assert process.poll() is None
            time.sleep(0.02)
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    assert not (out / "manifest.json").exists()
    assert raygcs.simulate("section", out=out, **options)["fingerprint"] == unbroken["fingerprint"]
    assert all(
        abs(raygcs.derive(case).mass_error).max() < 0.005 for case in raygcs.open_dataset(out)
    )
