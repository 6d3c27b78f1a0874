"""The main job: its time, the search's overhead, and its winner beside the published settings."""

import json
from pathlib import Path

from benchmarks.measure import print_row, raygcs_command
from raygcs.schema.variables import TARGETS
from raygcs.training.config import PAPER, with_preset

SIZES = ("width", "modes", "head_width", "batch_size", "epochs", "features")  # the budget
SEARCHED = ("lambda_", "dropout", "learning_rate", "weight_decay")


def run(scratch: Path) -> None:
    job = raygcs_command("tune", "ufno", "--name", "job")
    print(f"The job took {job.seconds / 60:.1f} minutes and {job.peak_gb:.1f} GB.")
    print(job.result["scores"]["test"])
    plain = raygcs_command("tune", "ufno", "--set", "features=false", "--epochs", 50).result
    compare(plain, scratch)


def compare(result: dict, scratch: Path) -> None:
    winner = Path(result["model"])
    trials = json.loads((winner.parent / "study.json").read_text())["trials"]
    fitting = sum(
        trial["reports"][-1]["metrics"]["seconds"] for trial in trials if trial["reports"]
    )
    held = result["search_seconds"] * result["concurrent_trials"]
    print(f"The search took {result['search_seconds']:.0f} s.")
    print(f"Its slots spent {(held - fitting) / len(trials):.2f} s a trial outside fit().\n")

    config = raygcs_command("info", winner).result["config"]
    sizes = {key: config[key] for key in SIZES}
    rivals = {
        "published λ, dropout, learning rate and decay": {
            key: value for key, value in PAPER.items() if key.startswith(SEARCHED)
        },
        "the whole published recipe": with_preset("paper").model_dump(mode="json"),
    }
    scores = {"the winner": result["scores"]["test"]}
    for i, (name, settings) in enumerate(rivals.items()):
        file, out = scratch / f"rival-{i}.yaml", scratch / f"rival-{i}"
        file.write_text(json.dumps(settings | sizes))
        raygcs_command("train", "--model", "ufno", "--config", file, "--out", out)
        scores[name] = raygcs_command("evaluate", out).result["scores"]["test"]

    columns = [f"{field}_{measure}" for field in TARGETS for measure in ("relative_l2", "r2")]
    print_row("settings", *columns, header=True)
    for name, of in scores.items():
        print_row(name, *(f"{of[column]:.3f}" for column in columns))
