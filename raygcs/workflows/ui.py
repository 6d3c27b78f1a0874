"""`raygcs ui`"""

from typing import Any

from raygcs.errors import require_range


def ui(*, port: int = 5000) -> dict[str, Any]:
    """Serve the MLflow UI on this workspace, on loopback, until this process ends.

    Example: `raygcs ui --port 5001`

    Args:
        port: The port on 127.0.0.1.
    """
    require_range("--port", port, 1, 65_535)
    from raygcs.tracking.server import serve

    url, pid = serve(port)
    return {"url": url, "pid": pid}
