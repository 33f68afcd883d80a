"""Which project a call belongs to, and where its data lives."""

import os
import re
import sys
from _blake2 import blake2b  # Importing hashlib would make every hook load OpenSSL.
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.private import path_of_descriptor
from ctxsieve.base.settings import Settings

_WORKSPACE_VARIABLES = (
    "CLAUDE_PROJECT_DIR",
    "GEMINI_PROJECT_DIR",
    "QWEN_PROJECT_DIR",
    "OPENCODE_PROJECT_DIR",
    "PI_WORKSPACE_DIR",
    "PI_PROJECT_DIR",
)
_CHECKOUT_MARKERS = (".git", ".hg", ".jj")


class Project(NamedTuple):
    workdir: Path
    """Commands run here, and relative paths start here."""
    root: Path
    """This is the checkout around `workdir`. All its subfolders share one store."""
    folder: Path
    """Everything that is stored for the project is in here."""
    launched: Path | None = None
    """If the agent has moved, this is where the host started, whose settings still apply."""
    added: tuple[Path, ...] = ()
    """The user has opened these other folders to the agent."""

    def holds(self, path: Path) -> bool:
        """Whether the resolved `path` counts as part of the project."""
        return any(map(path.is_relative_to, (self.root, self.workdir, *self.added)))

    @property
    def runs(self) -> Path:
        return self.folder / "runs"

    @property
    def store(self) -> Path:
        return self.folder / "store.db"

    @property
    def inbox(self) -> Path:
        return self.folder / "inbox"

    @property
    def memory(self) -> Path:
        return self.folder / "memory"

    @property
    def ledger(self) -> Path:
        return self.folder / "ledger.jsonl"

    @property
    def searches(self) -> Path:
        return self.folder / "searches.jsonl"

    @property
    def insight(self) -> Path:
        return self.folder / "insight.html"

    @property
    def root_file(self) -> Path:
        """This file holds the path of `root`, because the folder's own name is only a hash."""
        return self.folder / "root"


def current_project(settings: Settings, cwd: str | None = None) -> Project:
    """Find the project that the host or the user names, or else the one around `cwd`."""
    for candidate in (*_named(settings), cwd, os.getcwd(), settings.environ.get("PWD")):
        # Hosts may start a plugin's server inside their plugin cache, which is nobody's project.
        if candidate and "/plugins/cache/" not in Path(candidate).as_posix():
            return project_at(settings, Path(candidate))
    return project_at(settings, Path.cwd())


def is_named(settings: Settings) -> bool:
    """Whether the host or the user has said which project this is."""
    return bool(_named(settings))


def _named(settings: Settings) -> list[str]:
    # Every child of the editor inherits CURSOR_CWD, so it counts only in Cursor's own server.
    cursors = settings.environ.get("CURSOR_CWD") if settings.platform == "cursor" else None
    named = (*map(settings.environ.get, _WORKSPACE_VARIABLES), cursors, settings.project_dir)
    return [folder for folder in named if folder and not folder.startswith("${")]


def project_at(settings: Settings, directory: Path) -> Project:
    workdir = _as_spelled_on_disk(directory.resolve())
    # A home folder under version control would otherwise merge every project below it.
    home = settings.home.resolve()
    checkouts = (
        folder
        for folder in (workdir, *workdir.parents)
        if folder != home and any((folder / marker).exists() for marker in _CHECKOUT_MARKERS)
    )
    was_removed = not workdir.exists() and _folder_for(settings, workdir).exists()
    root = workdir if was_removed else next(checkouts, workdir)
    return Project(workdir, root, _folder_for(settings, root))


def _folder_for(settings: Settings, root: Path) -> Path:
    return settings.dir / "projects" / key_of(os.path.normcase(root))


def _as_spelled_on_disk(folder: Path) -> Path:
    """macOS takes any case and Unicode form of a name, and `resolve` keeps the one it is given."""
    if sys.platform == "darwin" and folder.is_dir():
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            return Path(path_of_descriptor(descriptor))
        finally:
            os.close(descriptor)
    return folder


def followed(project: Project, settings: Settings, folder: Path) -> Project:
    """Follow an agent that has gone to `folder`. It keeps the conversation's store."""
    there = project_at(settings, folder)
    if there.workdir == project.workdir:
        return project
    link = there.root / ".git"  # In a submodule this is a file too, but it names "modules".
    is_worktree = link.is_file() and b"/worktrees/" in link.read_bytes()
    return project._replace(
        workdir=there.workdir,
        root=there.root if is_worktree else project.root,
        launched=project.launched or project.workdir,
    )


def as_launched(settings: Settings, project: Project) -> Project:
    """The host's settings and sandbox keep to the folder that it started in."""
    return project_at(settings, project.launched) if project.launched else project


def session_name(session: str) -> str:
    """Make a host's session id safe and short enough to use as a file name."""
    return re.sub(r"[^A-Za-z0-9-]", "_", session[-120:])


def key_of(*parts: str) -> str:
    """Hash `parts` into a short file name."""
    return blake2b(os.fsencode("\0".join(parts)), digest_size=8).hexdigest()
