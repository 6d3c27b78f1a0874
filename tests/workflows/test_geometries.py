"""Every model and command, on sections and boxes."""

from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

import raygcs
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.nn.models import MODELS
from raygcs.report.maps import prediction_maps
from raygcs.schema import wells
from raygcs.simulation.plan import Plan
from raygcs.surrogate.surrogate import Surrogate
from raygcs.training.config import NO_TRANSFER, Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

pytest.importorskip("opm")

TINY = {"width": 4, "modes": 2, "head_width": 8}
SPLITS = ["train", "train", "validation", "test"]


@pytest.fixture(scope="module")
def pairs():
    return [Plan.default("paired", (5, 3, 6), 0).run((i, None)) for i in range(len(SPLITS))]


@pytest.fixture(scope="module", params=["box", "section"])
def data(request, pairs, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    write_dataset(folder, [pair[request.param == "section"] for pair in pairs], SPLITS, {})
    return raygcs.open_dataset(folder)


@pytest.fixture(scope="module")
def surrogate(data):
    return fit(Task.prepare(Config(**TINY, model="fno", steps=5, features=False), data))


@pytest.mark.parametrize("model", MODELS)
def test_every_model_trains_and_loads_again(data, model, tmp_path):
    trained = fit(Task.prepare(Config(**TINY, **NO_TRANSFER, model=model, steps=2), data))
    trained.save(tmp_path / "model")
    fields = Surrogate.load(tmp_path / "model").predict(data[0])
    assert fields.saturation.dims == ("time", *data.grid.axes)
    assert fields.identical(trained.predict(data[0])) and np.isfinite(fields.pressure_buildup).all()


def test_the_network_is_told_when_and_where_each_well_injects(data, surrogate):
    case = max(data, key=lambda case: case["well_number"].max())
    asked = (
        surrogate.batch([case]).inputs.time[..., 1].numpy() * surrogate.card.scalers["rate"].high
    )
    years = np.diff(case.grid.time, prepend=0) / 365.25
    assert not asked[~case["perforation"]].any() and case["well_number"].max() > 1
    for well, cell in wells.top_cells(case).items():
        total = case["rate"] * case["well_share"][0, well] * case["injection_time"]
        assert asked[cell] @ years == pytest.approx(total, rel=1e-3)
        assert asked[cell][0] > 0 and not asked[cell][8:].any()


def test_a_case_with_other_inputs_than_the_training_cases_is_refused(
    data, surrogate, trained, small
):
    fewer = {name: values for name, values in data[0].values.items() if name != "salinity"}
    with pytest.raises(InputError, match="lacks salinity"):
        surrogate.predict(replace(data[0], values=fewer))
    with pytest.raises(InputError, match="has salinity, which the surrogate was trained without"):
        trained.predict(replace(small[0], values={**small[0].values, "salinity": np.float32(0.1)}))
    with pytest.raises(InputError, match=f"has the geometry {data.grid.geometry}"):
        trained.predict(data[0])


def test_export_then_import_gives_the_same_cases(data, tmp_path):
    raygcs.export(data.folder, out=tmp_path / "all.nc", derived=True)
    exported = xr.load_dataset(tmp_path / "all.nc")
    assert exported.achieved_rate.dims == ("case", "time", "well")
    np.testing.assert_allclose(exported.mobile_mass[1], raygcs.derive(data[1]).mobile_mass)
    exported.transpose("x", "well", ...).to_netcdf(tmp_path / "turned.nc")
    raygcs.import_data(tmp_path / "turned.nc", out=tmp_path / "again")
    for ours, theirs in zip(data, raygcs.open_dataset(tmp_path / "again"), strict=True):
        assert ours.grid == theirs.grid and ours.values.keys() == theirs.values.keys()
        assert all(np.array_equal(ours[name], theirs[name]) for name in ours.values)


def test_an_array_file_needs_only_the_names_that_all_geometries_have(data, tmp_path):
    names = "active perm_h perm_v porosity perforation rate initial_pressure saturation".split()  # noqa: SIM905
    arrays = {name: np.stack([case[name] for case in data]) for name in names}
    edges = {f"{axis}_edges": at for axis, at in zip(data.grid.axes, data.grid.edges, strict=True)}
    np.savez(tmp_path / "plain.npz", **arrays, **edges, time=data.grid.time)
    plain = raygcs.open_dataset(
        raygcs.import_data(tmp_path / "plain.npz", out=tmp_path / "d")["data"]
    )
    config = Config(**TINY, model="fno", steps=2, targets=["saturation"], features=False)
    assert (
        fit(Task.prepare(config, plain)).predict(plain[0]).saturation.shape[1:] == data.grid.shape
    )


def test_predict_evaluate_and_the_maps(data, surrogate, tmp_path):
    surrogate.save(model := tmp_path / "model")
    raygcs.predict(model, data.folder, split="test", derived=True, out=tmp_path / "fields.nc")
    fields, case = xr.load_dataset(tmp_path / "fields.nc").isel(case=0), data[3]
    error = np.linalg.norm(fields.saturation - case["saturation"]) / np.linalg.norm(
        case["saturation"]
    )
    scores = raygcs.evaluate(model, data=data.folder)["scores"]["test"]
    assert scores["saturation_relative_l2"] == pytest.approx(error, rel=1e-4)
    np.testing.assert_allclose(fields.peak_buildup, fields.pressure_buildup.max(data.grid.axes))
    figure = prediction_maps(case, surrogate.predict(case), "Case")
    assert "x (m)" in [axes.get_xlabel() for axes in figure.axes]


@pytest.mark.usefixtures("local_ray")
def test_compare_and_tune(data, tiny_space, tmp_path, workspace):
    options = {"seeds": 1, "sweep_seeds": 0, "epochs": 1, "set": ["learning_rate=0.01"]}
    compared = raygcs.compare(
        data=data.folder, models=["fno"], target="saturation", out=tmp_path / "study", **options
    )
    assert (compared["runs"], compared["failed"]) == (1, 0)
    tuned = raygcs.tune(tiny_space, data=data.folder, trials=2)
    assert raygcs.info(tuned["model"])["geometry"] == data.grid.geometry
