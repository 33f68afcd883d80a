"""Finds and reads the hosts' settings files."""

import os
import stat
import sys
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.places import host_folder
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.wire import Json

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


class SettingsFile(NamedTuple):
    file: Path
    anchor: Path
    """Where a path with one leading slash starts."""
    version: tuple[int, int, int]


def settings_files(settings: Settings, project: Project) -> tuple[SettingsFile, ...]:
    """The settings files that exist, each with a version that changes when it does."""
    user = settings.environ.get("CLAUDE_CONFIG_DIR")
    host = HOSTS.get(settings.platform)
    found = []
    for file, anchor in _candidates(
        project, settings.home, user, host and host_folder(host, settings)
    ):
        try:
            status = os.stat(file)
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode):
            found.append(
                SettingsFile(file, anchor, (status.st_ino, status.st_size, status.st_mtime_ns))
            )
    return tuple(found)


def read_settings(file: Path) -> Json:
    try:
        return dict(jsonc.loads(file.read_text("utf-8-sig")))
    except (FileNotFoundError, ValueError):  # the host cannot use it either
        return {}


@lru_cache(maxsize=4)
def _candidates(
    project: Project, home: Path, user: str | None, host: Path | None
) -> list[tuple[Path, Path]]:
    user_folders = dict.fromkeys(filter(None, (Path(user or home / ".claude"), host)))
    managed = Path(_MANAGED)
    policies = [managed / "managed-settings.json", *managed.glob("managed-settings.d/*.json")]
    return [
        *((file, project.root) for file in policies),
        *(
            (folder / ".claude" / name, folder)
            for folder in dict.fromkeys((project.workdir, project.root))
            for name in ("settings.local.json", "settings.json")
        ),
        *((folder / "settings.json", folder) for folder in user_folders),
    ]
