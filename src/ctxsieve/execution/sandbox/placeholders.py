"""Empty folders that stand where confined code must create nothing.

Linux can only guard a path that exists. Git does not see an empty folder. The sticky bit tells ours
from the user's, and a shared lock keeps one server from removing those that another still needs.
"""

import fcntl
import os
import stat
from collections.abc import Iterable
from contextlib import suppress


class Placeholders:
    def __init__(self, roots: Iterable[str], paths: Iterable[str]) -> None:
        """`roots` are the writable folders around `paths`."""
        self.roots, self.paths = list(roots), list(paths)
        self._locks = [os.open(root, os.O_RDONLY) for root in self.roots]
        for lock in self._locks:
            fcntl.flock(lock, fcntl.LOCK_SH)

    def make(self) -> list[str]:
        """The paths at which a placeholder now stands."""
        self.paths = [path for path in self.paths if _make(path) or _is_placeholder(path)]
        return self.paths

    def remove(self) -> None:
        """Unless another run needs them: the last one removes them."""
        for root, lock in zip(self.roots, self._locks, strict=False):
            with suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for path in self.paths:
                    _remove(path, below=root)
        self.let_go()

    def let_go(self) -> None:
        while self._locks:
            os.close(self._locks.pop())


def _make(path: str) -> bool:
    """Whether it was made now. What we cannot make, confined code cannot either."""
    try:
        os.mkdir(path, stat.S_ISVTX | 0o755)
    except FileNotFoundError:
        return _make(os.path.dirname(path)) and _make(path)
    except OSError:
        return False
    return True


def _is_placeholder(path: str) -> bool:
    """The host may have put its settings into one meanwhile, which makes it the user's."""
    with suppress(OSError):
        return bool(os.lstat(path).st_mode & stat.S_ISVTX) and not os.listdir(path)
    return False


def _remove(path: str, below: str) -> None:
    with suppress(OSError):
        while path.startswith(f"{below}/") and os.lstat(path).st_mode & stat.S_ISVTX:
            os.rmdir(path)
            path = path.rpartition("/")[0]
