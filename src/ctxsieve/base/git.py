"""Reads a checkout's Git files directly, because starting `git` is slow for a hook."""

import os
from pathlib import Path

_SHORT_HASH = 8


def git_folder(root: Path) -> Path:
    """Find the folder that holds HEAD. In a linked worktree, `.git` is a file that names it."""
    return root / (_content(root / ".git").removeprefix("gitdir:").strip() or ".git")


def common_folder(root: Path) -> Path:
    """Find the folder of what all worktrees share, such as `config` and `info/exclude`."""
    own = git_folder(root)
    return Path(os.path.realpath(own / _content(own / "commondir")))


def main_checkout(root: Path) -> Path:
    """Return the checkout that `root` is a linked worktree of, or else `root` itself."""
    if not (git_folder(root) / "commondir").exists():
        return root
    common = common_folder(root)
    return common.parent if common.name == ".git" else common  # A bare repository has no checkout.


def branch(root: Path) -> str:
    """The name is empty outside a Git checkout."""
    head = _content(git_folder(root) / "HEAD")
    if head.startswith("ref:"):
        return head.removeprefix("ref: refs/heads/")
    return head and f"detached at {head[:_SHORT_HASH]}"


def _content(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except OSError:
        return ""
