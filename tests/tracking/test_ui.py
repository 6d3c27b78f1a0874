"""A search of 50 trials as a user meets it in MLflow: in a browser, and on a shared server."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
import requests
from playwright.sync_api import expect

import raygcs
from raygcs.tracking.registry import log_model, register
from raygcs.tracking.run import Run


@contextmanager
def serving(*command, **options):
    with psutil.Popen([sys.executable, "-m", *map(str, command)], **options) as process:
        try:
            yield process
        finally:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            survivors = psutil.wait_procs(family, timeout=30)[1]
            for survivor in survivors:
                survivor.kill()
    assert not survivors


def test_a_user_sorts_and_compares_the_trials_and_reaches_the_champions_pictures(
    command, tiny_space, small, workspace, page, free_port
):
    options = ["--data", small.folder, "--name", "fifty", "--samples", 4, "--json"]
    result = command("tune", tiny_space, *options)
    trials = json.loads((workspace / "studies/fifty/study.json").read_text())["trials"]
    trials.sort(key=lambda trial: trial["reports"][-1]["metrics"]["validation_error"])
    assert result["trials"] == len(trials) == 50

    with serving("raygcs", "ui", "--port", free_port(), "--json", stdout=subprocess.PIPE) as ui:
        url = json.loads(ui.stdout.readline())["url"]
        expect.set_options(timeout=30_000)
        page.goto(url)
        expect(page.get_by_text("51 matching runs")).to_be_visible()
        page.get_by_role("button", name="Sort: Created").click()
        page.get_by_role("menu").get_by_placeholder("Search").fill("validation_error")
        page.get_by_role("menuitemcheckbox", name="validation_error", exact=True).click()
        page.get_by_role("button", name="Sort: validation_error").click()
        page.get_by_role("button", name="Sort ascending").click()
        page.keyboard.press("Escape")

        run = Run.find(result["run_id"])
        winner = run.client.get_run(run.id).data.metrics["validation_error"]
        errors = [trial["reports"][-1]["metrics"]["validation_error"] for trial in trials]
        names = [f"trial-{trial['number']:03}" for trial in trials]
        names.insert(sum(error < winner for error in errors), "fifty")
        for place, name in enumerate(names[:3]):
            row = page.locator(f".ag-pinned-left-cols-container [row-index='{place}']")
            expect(row).to_contain_text(name)
            row.locator(".ag-checkbox-input").click()
        page.get_by_role("button", name="Compare", exact=True).click()
        expect(page.get_by_text("Comparing 3 Runs")).to_be_visible()
        expect(page.get_by_role("row").filter(has_text="learning_rate").first).to_be_visible()

        page.goto(url)
        page.get_by_role("link", name="Model registry").click()
        page.get_by_role("button", name="Try it now").click()
        champion = page.get_by_role("row").filter(has_text="champion")
        champion.get_by_role("link", name="Version 1").last.click()
        page.get_by_role("link", name="fifty").click()
        page.get_by_role("tab", name="Artifacts").click()
        for folder, width in (("uncertainty", 2000), ("predictions", 1200)):
            page.get_by_text(folder, exact=True).click()
            page.get_by_text("test_case_0.png", exact=True).first.click()
            picture = page.get_by_alt_text(f"{folder}/test_case_0.png")
            expect(picture).to_have_js_property("naturalWidth", width)


def test_a_shared_server_holds_the_run_and_the_model(
    trained, trained_folder, small, workspace, free_port, tmp_path, monkeypatch
):
    port = free_port()
    server = ["mlflow", "server", "--port", port, "--workers", 1]
    server += ["--backend-store-uri", "sqlite:///team.db", "--artifacts-destination", "./artifacts"]
    environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    with serving(*server, cwd=tmp_path, env=environment):
        deadline = time.monotonic() + 120
        while True:
            try:
                requests.get(f"http://127.0.0.1:{port}/health", timeout=60)
                break
            except requests.ConnectionError:
                assert time.monotonic() < deadline
                time.sleep(0.2)
        run = Run.create("shared", small)
        log_model(run, trained_folder)
        register(run, "ufno", trained.card)
        assert raygcs.load("models:/ufno@champion").card == trained.card
        assert raygcs.ui()["url"].startswith(f"http://127.0.0.1:{port}/#/experiments/")
    assert list(tmp_path.glob("artifacts/**/weights.safetensors"))
    assert not (workspace / "mlflow.db").exists()
