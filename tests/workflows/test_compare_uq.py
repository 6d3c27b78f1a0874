import csv
import shutil

import numpy as np
import pytest

import raygcs
from raygcs.comparison import classical
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.simulation.plan import Plan
from raygcs.simulation.prior import Prior, read_prior

OPTIONS = {
    "members": 2,
    "samples": 16,
    "level": 0.5,
    "unfamiliar_cases": 1,
    "set": ["width=2", "head_width=4", "steps=3", "features=false"],
}


@pytest.mark.parametrize("method", ["gaussian_process", "polynomial_chaos", "sparse_grid"])
def test_classical_methods_learn_a_quadratic(method):
    rng = np.random.default_rng(0)
    points = classical.sparse_nodes(3) if method == "sparse_grid" else rng.random((60, 3))

    def exact(at):
        return np.stack([at[:, 0] ** 2 - at[:, 1], 3 * at[:, 2]], axis=1)

    mean, _ = getattr(classical, method)(points, exact(points))(new := rng.random((20, 3)))
    np.testing.assert_allclose(mean, exact(new), atol=0.02)


def test_a_cases_point_in_the_prior_is_recovered():
    prior = read_prior("box")
    drawn = prior.at(np.random.default_rng(0).random(len(prior.varied)))
    assert prior.at(prior.point_of(drawn)) == pytest.approx(drawn)


def test_the_report_holds_every_method_and_unfamiliar_prior_and_resumes(tmp_path, page, local_ray):
    pytest.importorskip("opm")
    usual = read_prior("section")
    fixed = {name: (value,) for name, value in usual.at(np.full(len(usual.varied), 0.5)).items()}
    prior = Prior(values=fixed | {"temperature": usual.values["temperature"]})
    plan = Plan(kind="section", cases=10, shape=(3, 8), seed=0, prior=prior)
    data, splits = (
        tmp_path / "<b>data",
        ["train"] * 4 + ["validation", *["calibration"] * 2, *["test"] * 3],
    )
    cases = [plan.run((i, None))[0] for i in range(10)]
    write_dataset(data, cases, splits, {"plan": plan.model_dump(mode="json")})

    result = raygcs.compare_uq(data=[data], out=tmp_path / "study", **OPTIONS)
    page.goto(f"file://{result['report']}")
    assert "<b>data has" in page.inner_text("body")
    methods = page.locator("#section_saturation_plume td:first-child").all_inner_texts()
    assert (
        len(methods) == 12 and methods[2] == "MC dropout, calibrated" and "Sparse grid" in methods
    )
    with (tmp_path / "study" / "section_unfamiliar.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 9 and {row["outside_training"] for row in rows} == {"1.0"}

    shutil.rmtree(tmp_path / "study" / "section" / "dropout")  # it would be trained again
    again = raygcs.compare_uq(data=[data], out=tmp_path / "study", **OPTIONS)
    assert again["results"] == result["results"]
    assert not (tmp_path / "study" / "section" / "dropout").exists()
    with pytest.raises(InputError, match="other data or terms"):
        raygcs.compare_uq(data=[data], out=tmp_path / "study", **OPTIONS | {"members": 3})


def test_too_few_calibration_cases_are_refused(small, tmp_path):
    with pytest.raises(InputError, match="has 1 calibration cases.*needs 20"):
        raygcs.compare_uq(data=[small.folder], out=tmp_path / "study")
