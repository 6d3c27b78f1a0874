"""python -m benchmarks [NAME...]: by default all of `PARTS`, on an idle machine."""

import os
import sys
import tempfile
from pathlib import Path

from benchmarks import (
    baselines,
    bundled,
    coverage,
    epoch,
    job,
    plumenet,
    sampling,
    scale,
    simulate,
    sites,
    skipping,
)

PARTS = {
    "baselines": baselines.run,
    "bundled": bundled.run,
    "coverage": coverage.run,
    "epoch": epoch.run,
    "job": job.run,
    "plumenet": plumenet.run,
    "sampling": sampling.run,
    "scale": scale.run,
    "simulate": simulate.run,
    "sites": sites.run,
    "skipping": skipping.run,
}

if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"Unknown benchmark {unknown.pop()!r}. Choose from: {', '.join(PARTS)}.")
for name in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["RAYGCS_HOME"] = scratch
        os.environ.pop("MLFLOW_TRACKING_URI", None)
        print(f"\n## {name}\n", flush=True)
        PARTS[name](Path(scratch))
