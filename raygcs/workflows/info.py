"""`raygcs info`"""

from collections import Counter
from pathlib import Path
from typing import Any

from raygcs.data.dataset import Dataset, open_dataset
from raygcs.workflows.locations import is_surrogate, load


def info(location: str | Path | None = None, /) -> dict[str, Any]:
    """Describe a dataset or a surrogate.

    Example: `raygcs info models:/ufno@champion`

    Args:
        location: A dataset, a surrogate's folder, an MLflow URI, or radial for the bundled
            surrogate. Left out, the bundled sample.
    """
    if location is None or not is_surrogate(location):
        return describe_dataset(open_dataset(location))
    return load(location).describe()


def describe_dataset(data: Dataset) -> dict[str, Any]:
    manifest = data.manifest
    return {
        "data": str(data.folder),
        "cases": len(data),
        "splits": data.split_sizes,
        "geometry": data.grid.geometry,
        "grid": list(data.grid.shape),
        "times": len(data.grid.time),
        "variables": list(data.variables),
        "shards": len(manifest.shards),
        "bytes": sum(shard.bytes for shard in manifest.shards),
        "fingerprint": manifest.fingerprint,
        "version": manifest.version,
        "command": manifest.source.get("command"),
        "rejected": dict(Counter(run["reason"] for run in manifest.rejected)),
    } | ({"sections": str(sections.folder)} if (sections := data.sections) else {})
