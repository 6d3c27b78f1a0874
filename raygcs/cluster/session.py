"""Join the Ray cluster that the environment names, or start a private one on loopback."""

import logging
import os
import secrets
import signal
import site
import socket
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from raygcs.errors import InputError


@contextmanager
def connected() -> Iterator[None]:
    """`ray job submit` sets RAY_ADDRESS, so one program serves both."""
    address = os.environ.get("RAY_ADDRESS") or "local"
    if ray.is_initialized():
        yield
    elif address == "local":
        with _private_cluster():
            yield
    else:
        _require_answer(address)
        with _init(address):
            yield


@contextmanager
def environment(settings: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in settings}
    os.environ.update(settings)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def private_settings(home: Path) -> dict[str, str]:
    """The environment in which Ray's processes listen on loopback and call nobody."""
    # Unless this file exists, Ray asks the clouds' metadata addresses where it is running.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),  # packages under the real home stay importable
        "RAY_TMPDIR": str(home),
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
    }


@contextmanager
def _private_cluster() -> Iterator[None]:
    # Not TMPDIR, which can be too long for the 107 bytes of a socket's path.
    with tempfile.TemporaryDirectory(
        prefix="raygcs-", dir="/tmp", ignore_cleanup_errors=True
    ) as home:
        # This process read the loopback switch when it imported Ray.
        was_routable, ray_constants.ENABLE_RAY_CLUSTER = ray_constants.ENABLE_RAY_CLUSTER, False
        try:
            with environment(private_settings(Path(home))):
                AuthenticationTokenLoader.instance().reset_cache()
                _init("local", include_dashboard=False)
            yield
        finally:
            ray.shutdown()
            AuthenticationTokenLoader.instance().reset_cache()
            ray_constants.ENABLE_RAY_CLUSTER = was_routable


def _init(address: str, **options: Any) -> Any:
    """Quietly, and without Ray's handler of SIGTERM, which dumps a stack and aborts."""
    handler = signal.getsignal(signal.SIGTERM)
    context = ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    if callable(handler) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)
    return context


def _require_answer(address: str) -> None:
    """Ray would retry a dead address for minutes."""
    if address == "auto":
        return
    cure = "Unset it to run on this machine, or send the job with `ray job submit`."
    if "://" in address:
        raise InputError(f"RAY_ADDRESS is {address}, not a head's host:port. {cure}")
    try:
        target = urlsplit(f"//{address}")
        socket.create_connection((target.hostname, target.port or 6379), timeout=5).close()
    except (OSError, ValueError) as error:
        raise InputError(
            f"RAY_ADDRESS is {address}, where no Ray answers ({error}). {cure}"
        ) from None
