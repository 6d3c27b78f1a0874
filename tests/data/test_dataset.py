import json
import shutil
from collections import Counter

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import raygcs
from raygcs.data.splits import complete_splits
from raygcs.errors import InputError

SAMPLE = raygcs.open_dataset()


@pytest.fixture(scope="module")
def plain_arrow():
    return pq.read_table([str(path) for path in sorted(SAMPLE.folder.glob("*.parquet"))])


@pytest.fixture
def copy(small, tmp_path):
    return shutil.copytree(small.folder, tmp_path / "copy")


@given(st.lists(st.integers(-len(SAMPLE), len(SAMPLE) - 1), min_size=1, max_size=12))
def test_any_cases_in_any_order_are_the_rows_that_plain_arrow_reads(plain_arrow, positions):
    for position, case in zip(positions, SAMPLE.subset(positions), strict=True):
        assert case.realisation == plain_arrow["realisation"][position].as_py()
        tensor = plain_arrow["saturation"][position].to_numpy()
        assert tensor.shape == (24, 16, 32)
        np.testing.assert_array_equal(case["saturation"], tensor)


def test_splits_partition_the_cases():
    parts = [SAMPLE.split(name).indices for name in SAMPLE.split_sizes]
    assert sorted(np.concatenate(parts)) == list(range(len(SAMPLE)))


@given(st.lists(st.sampled_from(["train", "validation", "test"]), min_size=1, max_size=60))
def test_missing_splits_come_out_of_train_alone(given_splits):
    made = complete_splits(given_splits, seed=1)
    assert all(old in ("train", new) for old, new in zip(given_splits, made, strict=True))
    assert ("train" in made) == ("train" in given_splits)
    assert len(set(made)) == 4 or given_splits.count("train") < 4
    assert complete_splits(given_splits, seed=1) == made


def test_a_tenth_goes_to_each_held_out_split():
    expected = {"train": 70, "validation": 10, "calibration": 10, "test": 10}
    assert Counter(complete_splits(["train"] * 100, 0)) == expected


def test_a_missing_shard_is_named(copy):
    (copy / "shard-00000.parquet").unlink()
    with pytest.raises(InputError, match="shard-00000.parquet is missing"):
        raygcs.open_dataset(copy)


def test_a_truncated_shard_is_named(copy):
    shard = copy / "shard-00000.parquet"
    shard.write_bytes(shard.read_bytes()[:-100])
    with pytest.raises(InputError, match="shard-00000.parquet is damaged: truncated"):
        raygcs.open_dataset(copy)


@pytest.mark.parametrize("use", [list, lambda data: data.verify()])
def test_a_flipped_byte_is_caught(copy, use):
    shard = copy / "shard-00000.parquet"
    content = bytearray(shard.read_bytes())
    content[len(content) // 2] ^= 0xFF
    shard.write_bytes(content)
    with pytest.raises(InputError, match="shard-00000.parquet is damaged"):
        use(raygcs.open_dataset(copy))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.update(version=2), "Upgrade raygcs"),
        (lambda m: m["splits"].pop(), "16 cases but splits names 15"),
        (lambda m: m["shards"][0].update(file="../other.parquet"), "shards.0.file"),
        (lambda m: m["grid"]["edges"][0].pop(), r"active has shape \(16, 32\)"),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(copy, edit, message):
    manifest = json.loads((copy / "manifest.json").read_text())
    edit(manifest)
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        raygcs.open_dataset(copy)[0]
