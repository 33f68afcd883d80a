"""Empty files and folders that stand where confined code must create nothing.

Linux can only guard a path that exists. The user can fill a placeholder, which then stays. The
sticky bit tells ours from the user's, and a shared lock keeps one server from removing those that
another still needs.
"""

import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.git import common_folder

if sys.platform != "win32":
    import fcntl

_FILE_NAME = re.compile(r"\w\.\w+$|/\.(?:env|\w+rc|\w*profile|gitconfig|gitmodules)$")
_EXCLUSION = b"\n# A placeholder of ctxsieve's sandbox. These lines go when its job ends.\n/%s\n"


class Placeholders:
    def __init__(self, writable: list[str], paths: list[str]) -> None:
        """Of the `writable` folders, those that hold one of `paths` are locked."""
        around = (each for each in writable if any(p.startswith(f"{each}/") for p in paths))
        self.roots, self.paths = list(filter(os.path.isdir, around)), paths
        self._locks = {root: os.open(root, os.O_RDONLY) for root in self.roots}
        for lock in self._locks.values():
            fcntl.flock(lock, fcntl.LOCK_SH)

    def make(self) -> None:
        """Afterwards, `paths` holds only those at which a placeholder stands."""
        self.paths = [path for path in self.paths if _make(path)]

    def close(self) -> None:
        """Removes the placeholders, unless another run needs them. That run then does it."""
        while self._locks:
            root, lock = self._locks.popitem()
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for path in self.paths:
                    _remove(path, below=root)
            os.close(lock)


def _make(path: str) -> bool:
    """Whether a placeholder stands there now. What we cannot make, confined code cannot either."""
    with suppress(OSError):
        if not _FILE_NAME.search(path):
            _make_folder(path)
        else:
            _make_folder(os.path.dirname(path))
            created = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, stat.S_ISVTX | 0o644)
            with open(created, "wb") as file:
                file.write(_content(path))
    _hide_from_git(path, hidden=(is_placeholder := _is_placeholder(path)))
    return is_placeholder


def _make_folder(path: str) -> None:
    if not os.path.lexists(path):
        _make_folder(os.path.dirname(path))
        os.mkdir(path, stat.S_ISVTX | 0o755)


def _content(path: str) -> bytes:
    """A host that starts meanwhile would complain of a JSON file that is empty."""
    if path.endswith("mcp.json"):
        return b'{"mcpServers": {}}\n'
    return b"{}\n" if path.endswith(".json") else b""


def _is_placeholder(path: str) -> bool:
    with suppress(OSError):
        mode = os.lstat(path).st_mode
        if mode & stat.S_ISVTX and stat.S_ISREG(mode):
            return Path(path).read_bytes() == _content(path)
        return bool(mode & stat.S_ISVTX) and not os.listdir(path)
    return False


def _remove(path: str, below: str) -> None:
    if path.startswith(f"{below}/"):
        _hide_from_git(path, hidden=False)
    with suppress(OSError):
        while path.startswith(f"{below}/") and _is_placeholder(path):
            (os.rmdir if os.path.isdir(path) else os.unlink)(path)
            path = os.path.dirname(path)


def checkout_around(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if (each / ".git").exists()), None)


def _hide_from_git(path: str, *, hidden: bool) -> None:
    """Git overlooks an empty folder, but would commit an empty file."""
    if not (_FILE_NAME.search(path) and (root := checkout_around(Path(path).parent))):
        return
    file = common_folder(root) / "info/exclude"
    lines = _EXCLUSION % os.fsencode(os.path.relpath(path, root))
    with suppress(OSError):
        # Confined code can write there, and so could have laid a link to any file.
        if file.resolve() == file and (lines in (old := file.read_bytes())) != hidden:
            file.write_bytes(old + lines if hidden else old.replace(lines, b""))
