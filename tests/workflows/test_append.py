import numpy as np
import pytest

import raygcs
from raygcs.data import writer
from raygcs.data.appending import splits_after
from raygcs.errors import InputError
from raygcs.schema.variables import VARIABLES


@pytest.fixture
def part(arrays, tmp_path):
    def saved(start, stop, **changes):
        path = tmp_path / f"{start}-{stop}.npz"
        some = {k: v[start:stop] if k in VARIABLES else v for k, v in arrays.items()} | changes
        np.savez(path, **{name: values for name, values in some.items() if values is not None})
        return path

    return saved


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.stat().st_size}


def test_appended_cases_follow_the_others_which_keep_their_splits(part, arrays, tmp_path):
    out = tmp_path / "data"
    raygcs.import_data(part(0, 10), out=out)
    before = raygcs.open_dataset(out).splits
    grown = raygcs.import_data(part(10, 16), out=out, append=True)
    data = raygcs.open_dataset(out)
    data.verify()
    assert data.splits[:10] == before and [case.realisation for case in data] == list(range(16))
    np.testing.assert_array_equal([case["saturation"] for case in data], arrays["saturation"])
    at_once = raygcs.import_data(part(0, 16, split=np.array(data.splits)), out=tmp_path / "whole")
    assert at_once["fingerprint"] == grown["fingerprint"]


def test_cases_added_one_by_one_end_in_the_usual_shares():
    splits = ["train"]
    for _ in range(99):
        splits += splits_after(splits, ["train"], seed=0)
    assert [splits.count(name) for name in ("validation", "calibration", "test")] == [10] * 3


def test_cases_that_do_not_fit_leave_the_dataset_as_it_was(part, arrays, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SHARD_BYTES", 1)  # so that some are written before the refusal
    raygcs.import_data(part(5, 10), out=(out := tmp_path / "data"))
    before = contents(out)
    for source, message in [
        (part(0, 6), "New case 5 has the inputs of case 0"),
        (part(0, 4, time=2 * arrays["time"]), "other edges or times"),
        (part(0, 3, dissolved=None), "Only one of .* has dissolved"),
        (part(0, 2, swi=np.array([0.2, 20])), "case=1: swi is 20"),
    ]:
        with pytest.raises(InputError, match=message):
            raygcs.import_data(source, out=out, append=True)
        assert contents(out) == before
    with pytest.raises(InputError, match="not a dataset"):
        raygcs.import_data(part(0, 2), out=tmp_path / "absent", append=True)
