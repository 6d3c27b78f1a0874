"""Writes that appear whole or not at all, and never replace what a user has."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from raygcs.errors import InputError, unknown

PACKAGE = Path(__file__).parent


def local_path(location: str | Path) -> Path:
    """An absolute path, since Ray's workers run in other folders than the driver."""
    if "://" in str(location):
        raise InputError(f"{location}: only paths on a mounted file system are supported.")
    return Path(location).expanduser().resolve()


def shipped_or_own(name: str | Path, folder: str, kind: str) -> Path:
    """The YAML file of that name that raygcs ships in `folder`, or else the file at that path."""
    # Inside the package in a wheel, beside it in a checkout.
    home = next(path for path in (PACKAGE / folder, PACKAGE.parent / folder) if path.is_dir())
    shipped = sorted(path.stem for path in home.glob("*.yaml"))
    if str(name) in shipped:
        return home / f"{name}.yaml"
    if not local_path(name).is_file():
        raise InputError(f"No such file, and {unknown(kind, str(name), shipped)}")
    return local_path(name)


def output_path(location: str | Path) -> Path:
    """Where a result may go: a place that is writable and outlives the job."""
    path = local_path(location)
    if "working_dir_files" in path.parts:
        raise InputError(
            f"{location} lies in the temporary copy that --working-dir makes, and would be "
            "deleted with the job. Give an absolute path."
        )
    parent = next(folder for folder in path.parents or [path] if folder.exists())
    if not path.exists() and not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(f"{path} cannot be created: {parent} is not a writable folder.")
    return path


def unused_folder(location: str | Path) -> Path:
    path = output_path(location)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already exists and is left as it is. Choose another --out.")
    return path


def unused_netcdf(location: str | Path, overwrite: bool) -> Path:
    path = output_path(location)
    if path.is_dir() or path.suffix.lower() == ".npz":
        raise InputError(f"{path} cannot be a NetCDF file. Give --out a name such as fields.nc.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another --out, or pass --overwrite.")
    return path


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A hidden sibling to write a file or folder to. It becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        yield draft
        draft.replace(path)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft)
        draft.unlink(missing_ok=True)


def read_text(path: Path, most_bytes: int, errors: str = "strict") -> str:
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if path.stat().st_size > most_bytes:
        raise InputError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
    try:
        return path.read_text("utf-8-sig", errors)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: it is not UTF-8 text. Save it as UTF-8.") from None


def write_text(path: Path, text: str) -> None:
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def held_alone(path: Path, refusal: str) -> Iterator[None]:
    """Refuses at once while another process holds `path`."""
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def folder_in_use(folder: Path, work: str) -> AbstractContextManager[None]:
    lock = workspace() / "locks" / uuid.uuid5(uuid.NAMESPACE_URL, folder.as_uri()).hex
    return held_alone(lock, f"{work} is running in {folder} now. Wait, or use another --out.")


def workspace() -> Path:
    """The folder that holds runs, checkpoints and the embedded MLflow store."""
    path = output_path(os.environ.get("RAYGCS_HOME") or "~/raygcs")
    if path.is_file():
        raise InputError(f"{path} is a file. Set RAYGCS_HOME to a folder.")
    path.mkdir(parents=True, exist_ok=True)
    return path
