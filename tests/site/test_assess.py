import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import raygcs
from raygcs.data.writer import write_dataset
from raygcs.errors import InputError
from raygcs.simulation.plan import Plan
from raygcs.site.answers import read_answers
from raygcs.site.outcomes import Meter
from raygcs.site.probes import Probe, Probes
from raygcs.site.realisations import Ensemble
from raygcs.site.site_file import read_site
from raygcs.site.training_prior import training_prior
from raygcs.site.verification import gathered, simulated
from raygcs.surrogate.ranges import ranges_of
from raygcs.training.config import Config
from raygcs.training.fit import fit
from raygcs.training.task import Task

pytest.importorskip("opm")
MARKUP, FORMULA = "<img src=x onerror=document.title=1> {{ 7*7 }}", r"=SUM(A1) $\oops$"


def test_the_job_answers_checks_itself_and_keeps_names_as_text(site_file, tmp_path, page):
    wells = f"[{{name: '{FORMULA}', x: 2 km, y: 0 m}}, {{name: Far, x: 500 km, y: 0 m}}]"
    site, out = site_file(name=f"'{MARKUP}'", legacy_wells=wells, boundary=None), tmp_path / "out"
    job = Path(__file__).parents[2] / "jobs" / "assess_site.py"
    options = ["--realisations", "20", "--verify", "4", "--out", out, "--json"]
    result = json.loads(subprocess.check_output([sys.executable, job, site, *options]))

    assert (
        json.loads((out / "assessment.json").read_text()) | {"report": result["report"]} == result
    )
    arrays, risks = xr.load_dataset(out / "assessment.nc"), result["risks"]
    at_shut_in = arrays.sel(time=20 * 365.25, method="nearest")
    assert at_shut_in.plume_extent.values == pytest.approx(list(result["plume_radius_m"].values()))
    assert at_shut_in.peak_buildup.values == pytest.approx(list(result["max_buildup_bar"].values()))
    assert result["max_buildup_bar"] != result["without_surrogate_error"]["max_buildup_bar"]
    assert [risks[name]["probability"] for name in ("seal", "boundary")] == [None, None]
    assert risks["legacy_well"]["wells"] == {
        FORMULA: risks["legacy_well"]["probability"],
        "Far": None,
    }
    assert result["safe_rate"]["rate_mt_per_year"] < 1 and risks["legacy_well"]["probability"] > 0.5

    verified = result["verification"]
    assert verified["runs"] == 4 and sum(verified["riskiest"]) == 2
    worst = np.maximum(arrays.fracture_load, arrays.legacy_well_load).argmax("realisation")
    assert int(worst) in verified["realisations"]
    assert abs(verified["answers"]["max_buildup_bar"]["worst_excess"]) < 0.05

    with (out / "legacy_wells.csv").open(encoding="utf-8") as file:
        assert next(csv.DictReader(file))["legacy well"] == f"'{FORMULA}"
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert page.title() == page.inner_text("h1") == arrays.site == MARKUP and len(requests) == 1
    text = page.inner_text("body")
    for words in ("geomechanics", "leakage rates", "geochemistry", "P10 is the low value", FORMULA):
        assert words in text
    assert result["surrogate"]["data_fingerprint"] in page.inner_text("#source")
    assert "not assessed" in page.inner_text("#risks tr:has-text('seal')")


@pytest.mark.usefixtures("local_ray")
class TestOnRay:
    def test_observations_narrow_the_forecast_around_a_hidden_truth(self, reservoirs, tmp_path):
        own = reservoirs(legacy_wells=None, boundary=None, injection_time="21 yr")
        wells = (own.site.wells[0], own.site.observation_wells[1])
        probes = [Probe(well, "buildup", day, 1805) for well in wells for day in (200, 900, 1800)]
        days = np.union1d(own.grid.time, [200, 900, 1800, 21 * 365.25])
        meter = Meter(own.view, days, Probes(probes, own.site, own.view))
        true = gathered([simulated(meter, next(Ensemble.of(own, 1, 7).cases()))], []).outcomes
        rows = (
            f"{probe.well.name},{probe.day},1805,{value}"
            for probe, value in zip(probes, true["readings"][0], strict=True)
        )
        (seen := tmp_path / "seen.csv").write_text(
            "\n".join(["well,time (d),depth (m),buildup (bar)", *rows])
        )

        result = raygcs.assess(
            own.site.path, observations=seen, realisations=48, out=tmp_path / "out"
        )
        assert result["history"]["matched"] and result["end_of_injection_years"] == pytest.approx(
            21
        )
        truth = read_answers(true, days.searchsorted(21 * 365.25))["max_buildup_bar"][0]
        before, after = result["history"]["before"]["max_buildup_bar"], result["max_buildup_bar"]
        assert after["p10"] < truth < after["p90"]
        assert after["p90"] - after["p10"] < (before["p90"] - before["p10"]) / 3

    @pytest.mark.filterwarnings(
        "ignore:The surrogate's error is left out", "ignore:.* model's edge"
    )
    def test_a_box_has_a_seal_and_a_section_to_compare_with(self, site_file, tmp_path):
        site = site_file("site_3d.yaml", tolerance="10 %")
        prior = training_prior(read_site(site), "paired")
        plan = Plan(kind="paired", cases=1, shape=(4, 8, 8), seed=0, prior=prior)
        boxes, sections = zip(*(plan.run((i, None)) for i in range(4)), strict=True)
        splits = ["train", "train", "validation", "test"]
        write_dataset(tmp_path / "data/sections", sections, splits, {})
        write_dataset(tmp_path / "data", boxes, splits, {})
        config = Config(model="plumenet", width=4, head_width=8, steps=2, lambda_sections=1)
        surrogate = fit(Task.prepare(config, raygcs.open_dataset(tmp_path / "data")))
        ranges = ranges_of(plan.draw(i)[0] for i in range(280))  # as if it had seen these
        surrogate.card = surrogate.card.model_copy(update={"ranges": ranges})
        surrogate.save(tmp_path / "model")

        result = raygcs.assess(
            site, model=tmp_path / "model", realisations=48, out=tmp_path / "out"
        )
        assert all(risk["assessed"] for risk in result["risks"].values())
        assert "error is left out" in result["warnings"][0] and not result["surrogate_error_95"]
        assert next(iter(result["sensitivity"]["max_buildup_bar"]["total"])) == "permeability"
        box, section = (
            result["sections"][k]["max_buildup_bar"]["p50"] for k in ("boxes", "sections")
        )
        assert section != box and len(result["monitoring"]["candidates"]) == 16
        maps = xr.load_dataset(tmp_path / "out/assessment.nc").plume_probability_ever
        assert maps.sel(x=6800, y=4600, method="nearest") == 1 and maps[0, -1] == 0


def test_predict_takes_a_site(site_file, tmp_path):
    raygcs.predict("radial", site_file(), out=tmp_path / "fields.nc", derived=True)
    found = xr.load_dataset(tmp_path / "fields.nc").isel(case=0, time=-1)
    assert found.gaseous_co2 + found.dissolved_mass == pytest.approx(20, rel=0.01)
    assert found.saturation.notnull().sum("z").max() == 10  # rows of 8.3 m in the median 80 m


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"realisations": 10**6}, "--realisations is"),
        ({"realisations": 16}, "a tolerance of 5% needs 19"),
        ({"verify": 300}, "--verify is"),
        ({"observations": "lost.csv"}, "no such file"),
    ],
)
def test_bad_options_leave_nothing_behind(site_file, tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        raygcs.assess(site_file(), out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
