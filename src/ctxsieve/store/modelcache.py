"""Folders of model files that are either whole or known not to be."""

import hashlib
import json
import shutil
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.errors import UserError

_MANIFEST = "manifest.json"


def is_whole(folder: Path, *, thoroughly: bool = False) -> bool:
    """Whether each file has the size, or `thoroughly` the content, that it was written with."""
    try:
        files = json.loads((folder / _MANIFEST).read_bytes())
        return all(
            (folder / name).stat().st_size == size
            and not (thoroughly and _checksum(folder / name) != expected)
            for name, (size, expected) in files.items()
        )
    except (OSError, ValueError):
        return False


def fill(folder: Path, write: Callable[[Path], None], check: Callable[[Path], object]) -> None:
    """Have `write` make the folder unless it is whole. `check` raises ValueError for a bad one."""
    from filelock import FileLock

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if is_whole(folder, thoroughly=True):
            return
        if folder.is_dir() and not (folder / _MANIFEST).exists():  # 0.1 or the user put it there.
            with suppress(ValueError, OSError, RuntimeError):
                check(folder)
                _write_manifest(folder)
                return
        draft = Path(f"{folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            write(draft)
            check(draft)
            _write_manifest(draft)
            shutil.rmtree(folder, ignore_errors=True)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def download(name: str, revision: str | None, files: Mapping[str, str], into: Path) -> None:
    """Fetch `files` from the hub. Each must have the SHA-256 that is given for it, if one is."""
    from httpx2 import HTTPError
    from huggingface_hub import hf_hub_download

    try:
        for file in files:
            hf_hub_download(name, file, revision=revision, local_dir=into, etag_timeout=20)
    except (OSError, ValueError, HTTPError) as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UserError(f"{name} is not a folder, and the hub did not give it: {cause}") from error
    shutil.rmtree(into / ".cache", ignore_errors=True)
    for file, expected in files.items():
        if expected and _checksum(into / file) != expected:
            raise UserError(
                f"the hub's {name}/{file} is not the file that ctxsieve was tested with"
            )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _write_manifest(folder: Path) -> None:
    files = {
        path.relative_to(folder).as_posix(): (path.stat().st_size, _checksum(path))
        for path in folder.rglob("*")
        if path.is_file() and ".cache" not in path.relative_to(folder).parts
    }
    (folder / _MANIFEST).write_text(json.dumps(files))
