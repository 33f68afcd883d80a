"""What a checkout's Git files say. They are read directly, as starting `git` is slow for a hook."""

import os
from pathlib import Path

_SHORT_HASH = 8


def git_folder(root: Path) -> Path:
    """Holds the checkout's HEAD. In a linked worktree, `.git` is a file that names it."""
    return root / (_content(root / ".git").removeprefix("gitdir:").strip() or ".git")


def common_folder(root: Path) -> Path:
    """Holds what all worktrees share, such as `config` and `info/exclude`."""
    own = git_folder(root)
    return Path(os.path.realpath(own / _content(own / "commondir")))


def main_checkout(root: Path) -> Path:
    """The checkout that `root` is a linked worktree of, else `root`."""
    if not (git_folder(root) / "commondir").exists():
        return root
    common = common_folder(root)
    return common.parent if common.name == ".git" else common  # a bare repository has no checkout


def branch(root: Path) -> str:
    """Nothing outside a Git checkout."""
    head = _content(git_folder(root) / "HEAD")
    if head.startswith("ref:"):
        return head.removeprefix("ref: refs/heads/")
    return head and f"detached at {head[:_SHORT_HASH]}"


def _content(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except OSError:
        return ""
