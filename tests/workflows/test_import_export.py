import tracemalloc

import numpy as np
import pytest
import xarray as xr

import raygcs
from raygcs.data import writer
from raygcs.errors import InputError
from raygcs.schema.variables import VARIABLES


def saved(folder, arrays, name="cases.npz"):
    np.savez(folder / name, **arrays)
    return folder / name


@pytest.fixture
def exported(small, tmp_path):
    raygcs.export(small.folder, out=tmp_path / "all.nc")
    return xr.load_dataset(tmp_path / "all.nc")


def test_export_then_import_gives_the_same_dataset(small, exported, tmp_path):
    result = raygcs.import_data(tmp_path / "all.nc", out=tmp_path / "again")
    assert result["fingerprint"] == small.manifest.fingerprint
    assert raygcs.open_dataset(tmp_path / "again").splits == small.splits


def test_exported_fields_are_labelled_and_nan_outside_the_reservoir(small, exported):
    assert exported.pressure_buildup.dims == ("case", "time", "z", "r")
    assert [exported[name].units for name in ("pressure_buildup", "r", "time")] == [
        "bar",
        "m",
        "days",
    ]
    assert exported.active.dtype == bool and not exported.active.all()
    assert (exported.saturation.notnull() == exported.active).all()
    np.testing.assert_array_equal(exported.saturation[3].fillna(0), small[3]["saturation"])


@pytest.mark.parametrize(
    "resave",
    [
        lambda file, path: file.transpose("r", "time", "z", "case", ...).to_netcdf(path),
        lambda file, path: file.assign(perm_h=file.perm_h.astype(float)).to_netcdf(path),
        lambda file, path: file.assign(active=file.active.astype("f4")).to_netcdf(path),
        lambda file, path: file.assign(split=file.split.str.upper()).to_netcdf(path),
        lambda file, path: file.to_netcdf(path, format="NETCDF3_64BIT", engine="scipy"),
    ],
)
def test_a_netcdf_file_saved_another_way_gives_the_same_dataset(small, exported, tmp_path, resave):
    resave(exported.drop_encoding(), tmp_path / "other.nc")
    result = raygcs.import_data(tmp_path / "other.nc", out=tmp_path / "other")
    assert result["fingerprint"] == small.manifest.fingerprint


def test_files_are_joined_in_order_whatever_their_memory_layout(arrays, tmp_path):
    def part(cases, layout):
        return {k: layout(v[cases]) if k in VARIABLES else v for k, v in arrays.items()}

    first = saved(tmp_path, part(slice(1), np.ascontiguousarray), "a.npz")
    second = saved(tmp_path, part(slice(1, None), np.asfortranarray), "b.npz")
    raygcs.import_data(first, second, out=tmp_path / "joined")
    joined = np.stack(
        [case["pressure_buildup"] for case in raygcs.open_dataset(tmp_path / "joined")]
    )
    np.testing.assert_array_equal(joined, arrays["pressure_buildup"])


def poked(array, value):
    array = array.astype(float)
    array[(5, *[0] * (array.ndim - 1))] = value
    return array


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("saturation", lambda a: poked(a, np.nan), "case=5, time=0, z=0, r=0: saturation is NaN"),
        ("perm_v", lambda a: poked(a, np.inf), "perm_v is inf"),
        ("rate", lambda a: poked(a, np.nan), "case=5: rate is NaN"),
        ("porosity", lambda a: a[:, :, 1:], r"porosity has shape \(16, 16, 31\)"),
        ("saturation", lambda a: a[1:], r"saturation has shape \(15,"),
        ("porosity", lambda a: 100 * a, "porosity is .* as a fraction"),
        ("perm_h", lambda a: 1e-15 * a, "If that is m²"),
        ("temperature", lambda a: a + 273.15, "temperature is .* degC"),
        ("initial_pressure", lambda a: 1e5 * a, "initial_pressure is .* bar"),
        ("active", np.zeros_like, "no reservoir"),
        ("perforation", np.zeros_like, "opens no active cell"),
        ("time", lambda a: a[::-1], "time must hold increasing"),
        ("swi", lambda a: a.astype(object), "swi is pickled"),
        ("swi", None, "lacks swi"),
        ("split", lambda _: np.array(["trian"] * 16), "Did you mean 'train'"),
    ],
)
def test_a_bad_array_is_named_and_nothing_is_written(arrays, tmp_path, name, spoil, message):
    original = arrays.pop(name, None)
    path = saved(tmp_path, arrays | ({name: spoil(original)} if spoil else {}))
    with pytest.raises(InputError, match=f"cases.npz.*{message}"):
        raygcs.import_data(path, out=tmp_path / "data")
    assert list(tmp_path.iterdir()) == [path]


def test_a_stated_unit_is_never_ignored(exported, tmp_path):
    exported.pressure_buildup.attrs["units"] = "MPa"
    exported.to_netcdf(tmp_path / "mpa.nc")
    with pytest.raises(InputError, match="pressure_buildup is in 'MPa'"):
        raygcs.import_data(tmp_path / "mpa.nc", out=tmp_path / "data")


def test_a_truncated_file_is_named(arrays, exported, tmp_path):
    for path in (saved(tmp_path, arrays), tmp_path / "all.nc"):
        path.write_bytes(path.read_bytes()[:200_000])
        with pytest.raises(InputError, match=f"{path.name} cannot be read"):
            raygcs.import_data(path, out=tmp_path / "data")


def test_existing_results_are_not_replaced(small, exported, tmp_path):
    with pytest.raises(InputError, match="already exists"):
        raygcs.import_data(tmp_path / "all.nc", out=small.folder)
    with pytest.raises(InputError, match="--overwrite"):
        raygcs.export(small.folder, out=tmp_path / "all.nc", split="test")
    assert (
        raygcs.export(small.folder, out=tmp_path / "all.nc", split="test", overwrite=True)["cases"]
        == 2
    )


def test_ten_times_the_cases_take_no_more_memory_to_import(arrays, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "SHARD_BYTES", 2**20)
    peaks = []
    for copies in (2, 20):
        many = {k: np.repeat(v, copies, axis=0) if k in VARIABLES else v for k, v in arrays.items()}
        path = saved(tmp_path, many)
        tracemalloc.start()
        raygcs.import_data(path, out=tmp_path / f"times-{copies}")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]
