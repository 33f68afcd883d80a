"""The files from which hosts, editors, shells and Git run commands outside any sandbox."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ctxsieve.base import git
from ctxsieve.base.project import Project
from ctxsieve.base.settings import PROJECT_FILE, Settings
from ctxsieve.execution.sandbox.finder import Finder
from ctxsieve.hosts.places import host_folder, locate
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.settings import settings_files

_SETTINGS = (PROJECT_FILE, ".mcp.json", ".claude", ".codex", ".gemini", ".vscode", ".idea")
_DOTFILES = (
    *(".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile"),
    *(".gitconfig", ".gitmodules", ".ripgreprc"),
)
_ALWAYS = (*_SETTINGS, *_DOTFILES)
"""At the top of the project, these can be neither changed nor made."""
_WHERE_PRESENT = frozenset((*_ALWAYS, ".git", ".cursor", ".qwen", ".opencode"))
_DEPTH = 3  # Claude Code looks for them as deep as this.
_GIT_FILES = ("hooks", "config", "config.worktree", "commondir", "gitdir")
_HOOKS_PATH = re.compile(r'(?im)^\s*hookspath\s*=\s*"?([^"\n]+?)"?\s*$')

_finder = Finder(
    lambda path: os.path.basename(path.rstrip("/")) in _WHERE_PRESENT, {"node_modules", ".venv"}
)


def guarded_paths(
    settings: Settings, project: Project, own: str, further: list[str]
) -> Iterator[str | Path]:
    """Lists the paths to guard in the project's `own` folder, in `further` ones and in the home.

    Confined code must not create one that does not exist.
    """
    yield from (f"{folder}/{name}" for folder in (own, *further) for name in _ALWAYS)
    yield from (f"{settings.home}/{name}" for name in _DOTFILES)
    for path in _finder.find(own, _DEPTH):
        yield from _of_checkout(Path(path).parent) if path.endswith("/.git") else [path]
    for root in {str(project.root), *further} - {own}:
        yield from _of_checkout(Path(root))
    yield from (each.file for each in settings_files(settings, project))
    yield from (settings.tuning.parent, settings.cache_dir)
    for host in (HOSTS[name] for name in {"claude-code", settings.platform} & HOSTS.keys()):
        yield host_folder(host, settings)
        for name in filter(None, (host.server_file, host.hooks_file, *host.elsewhere)):
            yield locate(name, host, settings, project)


def shared_git_folder(root: Path) -> Path | None:
    """Returns where a commit in the checkout at `root` writes.

    Confined code can write a `.git` file that names any folder, so that folder must name it back.
    """
    own = git.git_folder(root).resolve()
    if own == root / ".git":
        return own
    with suppress(OSError):
        named = own / os.fsdecode((own / "gitdir").read_bytes().strip())
        shared = own.parent.parent
        if named.resolve() == root / ".git" and (shared / "HEAD").is_file():
            return shared
    return None


def _of_checkout(root: Path) -> Iterator[str]:
    """Lists the hooks and the configuration of a Git checkout, its worktrees and submodules."""
    if (root / ".git").is_file():
        yield f"{root}/.git"
    shared = git.common_folder(root)
    if not (shared / "config").is_file():
        return
    yield f"{shared}/hooks"
    for folder in (shared, *shared.glob("worktrees/*"), *shared.glob("modules/*")):
        yield from filter(os.path.exists, (f"{folder}/{name}" for name in _GIT_FILES))
    for name in _HOOKS_PATH.findall((shared / "config").read_text("utf-8", "replace")):
        hooks = root / name
        # husky's stubs in `_` run the hooks above them.
        yield str(hooks.parent if hooks.name == "_" else hooks)
