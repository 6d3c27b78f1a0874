"""Small files in the layout of the public dataset."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch

import raygcs
from raygcs.errors import InputError

MEAN, STD = 4.172939172019009, 18.772821433027488


def made(seed):
    """One case's stored inputs, its saturation, and its build-up in bar."""
    generator, rows = torch.Generator().manual_seed(seed), 52 + seed % 40
    a, fields = torch.zeros(96, 200, 1, 12), torch.rand(2, 96, 200, 24, generator=generator)
    a[:rows, ..., :3] = 0.1 + 0.3 * torch.rand(rows, 200, 1, 3, generator=generator)
    a[3:9, 0, :, 3] = 1
    a[..., 4:9] = torch.tensor([0.935, 0.608, 0.7915, 0.9, 0.375]) - seed / 1000
    fields[:, rows:] = 0
    return a.expand(96, 200, 24, 12), fields[0], 80 * fields[1] - 5 * (fields[1] > 0)


def save(folder, field, split, seeds, normalised=None):
    folder.mkdir(exist_ok=True)
    a, saturation, bar = (torch.stack(parts) for parts in zip(*map(made, seeds), strict=True))
    if field == "sg":
        u = saturation.transpose(1, 3).contiguous().transpose(1, 3)  # saved as a view
    else:
        u = (bar - MEAN) / STD if (split != "test" if normalised is None else normalised) else bar
        u = torch.cat([u[:1], u])[1:]  # with a storage offset
    torch.save(a, folder / f"{field}_{split}_a.pt")
    torch.save(u, folder / f"{field}_{split}_u.pt")
    return folder


@pytest.fixture
def source(tmp_path):
    yield save(tmp_path / "public", "sg", "test", [0, 1])
    shutil.rmtree(tmp_path)  # 24 MB a case


def imported(*sources):
    out = sources[0].parent / f"data-{len(list(sources[0].parent.iterdir()))}"
    return raygcs.open_dataset(raygcs.import_data(*sources, out=out)["data"])


def test_inputs_decode_to_the_published_values_of_the_first_test_case(source):
    data = imported(source)
    case = data[0]
    assert data.splits == ["test", "test"] and "pressure_buildup" not in case and case.rows == 52
    expected = {"rate": 1.92, "temperature": 121.2, "initial_pressure": 258.3, "swi": 0.28}
    for name, value in (expected | {"vg_lambda": 0.45}).items():
        assert case[name] == pytest.approx(value, rel=1e-3)
    a, saturation, _ = made(0)
    np.testing.assert_allclose(np.log(case["perm_v"][:52]) / 15, a[:52, :, 0, 1], rtol=1e-5)
    np.testing.assert_array_equal(case["porosity"], a[:, :, 0, 2])
    np.testing.assert_array_equal(case["saturation"], saturation.movedim(-1, 0))
    assert np.argwhere(case["perforation"]).tolist() == [[row, 0] for row in range(3, 9)]
    assert case.grid.edges[1][-1] == pytest.approx(1e5, rel=1e-3)
    assert case.grid.time[-1] / 365 == pytest.approx(30.4, abs=0.5)


def test_all_files_pair_up_in_any_order_and_come_back_in_bar_and_a_tenth_the_size(source):
    save(source, "dP", "test", [1, 0])
    for field, order in (("sg", [2, 3, 4]), ("dP", [3, 4, 2])):
        save(source, field, "train", order)
        save(source, field, "val", [5])
    data = imported(source)
    assert sorted(data.splits[:3]) == ["calibration", "train", "train"]
    assert data.splits[3:] == ["validation", "test", "test"]
    for case, seed in zip(data, [2, 3, 4, 5, 0, 1], strict=True):
        _, saturation, bar = (field.movedim(-1, 0) for field in made(seed))
        np.testing.assert_array_equal(case["saturation"], saturation)
        np.testing.assert_allclose(case["pressure_buildup"], bar, atol=1e-4)
    sizes = [sum(file.stat().st_size for file in f.iterdir()) for f in (source, data.folder)]
    assert sizes[0] > 10 * sizes[1]


@pytest.mark.parametrize(("split", "normalised"), [("test", True), ("val", False)])
def test_a_renamed_pressure_file_still_comes_back_in_bar(source, split, normalised):
    save(source, "dP", split, [7], normalised)
    case = imported(*source.glob("dP_*"))[0]
    np.testing.assert_allclose(case["pressure_buildup"], made(7)[2].movedim(-1, 0), atol=1e-4)


def test_inputs_alone_make_a_dataset_to_predict_on(source):
    assert "saturation" not in imported(source / "sg_test_a.pt")[1]


def test_ten_times_the_cases_take_no_more_memory(source):
    def peak(cases):
        case, field = (part[None].contiguous() for part in made(0)[:2])
        for name, one in (("a", case), ("u", field)):
            torch.save(one.expand(cases, *one.shape[1:]), source / f"sg_test_{name}.pt")
        probe = (
            "import raygcs, sys; raygcs.import_data(sys.argv[1], out=sys.argv[2]);"
            "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
        )
        out = source.with_name(str(cases))
        return int(subprocess.check_output([sys.executable, "-c", probe, source, out]))

    if sys.platform != "linux":
        pytest.skip("reads /proc")
    assert peak(350) < 1.1 * peak(35)


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def truncate(path):
    os.truncate(path, path.stat().st_size // 2)


def with_nan(source):
    u = torch.load(source / "sg_test_u.pt")
    u[1, 2, 3, 4] = torch.nan
    torch.save(u, source / "sg_test_u.pt")


def with_other_rock(source):
    a = torch.load(save(source, "dP", "test", [0, 1]) / "dP_test_a.pt")
    a[1, 20, 20, :, 2] += 0.01
    torch.save(a, source / "dP_test_a.pt")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda s: truncate(s / "sg_test_a.pt"), "sg_test_a.pt is truncated"),
        (lambda s: (s / "sg_test_u.pt").write_bytes(b""), "sg_test_u.pt is truncated"),
        (
            lambda s: torch.save(torch.zeros(2, 200, 96, 24), s / "sg_test_u.pt"),
            r"u.pt has shape \(2, 200",
        ),
        (
            lambda s: torch.save(torch.zeros(3, 96, 200, 24), s / "sg_test_u.pt"),
            "2 cases but .*u.pt has 3",
        ),
        (lambda s: torch.save({"u": torch.zeros(1)}, s / "sg_test_u.pt"), "u.pt holds a dict"),
        (lambda s: torch.save(Planted(s.with_name("ran")), s / "sg_test_u.pt"), "other objects"),
        (lambda s: (s / "sg_test_a.pt").unlink(), "lacks sg_test_a.pt"),
        (lambda s: save(s, "dP", "val", [3]), "lacks sg_val_a.pt, dP_test_a.pt"),
        (lambda s: save(s, "dP", "test", [0, 2]), "hold different cases"),
        (with_other_rock, "hold different cases"),
        (with_nan, "sg_test_u.pt, case=1, time=4, z=2, r=3: saturation is NaN"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_written(source, damage, message):
    damage(source)
    with pytest.raises(InputError, match=message):
        imported(source)
    assert list(source.parent.iterdir()) == [source]
