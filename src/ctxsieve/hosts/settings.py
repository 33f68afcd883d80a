"""Reads hosts' settings files, and knows the layers of Claude Code's."""

import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.git import main_checkout
from ctxsieve.base.project import Project, as_launched
from ctxsieve.base.settings import Settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.places import host_folder
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.wire import Json

Level = Literal["managed", "local", "project", "user"]

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")


class SettingsFile(NamedTuple):
    file: Path
    anchor: Path
    """A rule's path with one leading slash starts here."""
    level: Level
    version: tuple[int, ...]
    """This changes when the file does, so that what is made of it can be cached."""


class Setting(NamedTuple):
    value: Any
    source: SettingsFile


def settings_files(settings: Settings, project: Project) -> tuple[SettingsFile, ...]:
    """List those files of Claude Code's layers that exist. An earlier one overrules a later one."""
    found: dict[Path, SettingsFile] = {}
    for file, anchor, level in _candidates(settings, project):
        with suppress(OSError):
            if stat.S_ISREG((status := os.stat(file)).st_mode):
                version = (status.st_ino, status.st_size, status.st_mtime_ns)
                found[file] = SettingsFile(file, anchor, level, version)
    return tuple(found.values())


def read_settings(file: Path, *, guarding: str = "") -> Json:
    """A missing or broken file is empty, as it is to the host.

    A broken file that holds the word `guarding` is an error, since a guard would be lost with it.
    """
    try:
        data = file.read_bytes()
        content = data.decode(json.detect_encoding(data), "replace")
        if file.suffix == ".toml":
            import tomllib  # Hooks read these files, and few hosts have TOML.

            return tomllib.loads(content)
        table = jsonc.loads(content)
    except OSError:
        return {}
    except (ValueError, RecursionError) as error:
        if guarding and guarding in content:
            raise UserError(f'cannot read "{guarding}" in {file}: {error}') from error
        return {}
    return table if isinstance(table, dict) else {}


def values(files: tuple[SettingsFile, ...], *keys: str, guarding: str = "") -> list[Setting]:
    """List what each of `files` sets at `keys`. For a switch the first holds, and lists add up."""
    found = (
        Setting(member(read_settings(source.file, guarding=guarding), *keys), source)
        for source in files
    )
    return [setting for setting in found if setting.value is not None]


def member(table: Any, *keys: str) -> Any:
    """Return the value at `keys`, or None if it is not set or something on the way is no table."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def strings(value: Any) -> list[str]:
    """Read a setting that should be a list of strings, but may be a single one."""
    return [item for item in (value if isinstance(value, list) else [value]) if type(item) is str]


def _candidates(settings: Settings, project: Project) -> Iterator[tuple[Path, Path, Level]]:
    managed = Path(_MANAGED)
    for file in sorted(managed.glob("managed-settings.d/*.json"), reverse=True):
        yield file, project.root, "managed"
    yield managed / "managed-settings.json", project.root, "managed"
    # Going into a folder neither drops the settings that the host started with, nor adds any.
    start = as_launched(settings, project)
    folders = dict.fromkeys((start.workdir, start.root, project.root))
    # All worktrees share the main checkout's local settings. Each applies them to its own files.
    yield main_checkout(start.root) / ".claude/settings.local.json", start.root, "local"
    for folder in folders:
        yield folder / ".claude/settings.local.json", folder, "local"
    for folder in folders:
        yield folder / ".claude/settings.json", folder, "project"
    hosts = (HOSTS["claude-code"], HOSTS.get(settings.platform))
    for folder in dict.fromkeys(host_folder(host, settings) for host in hosts if host):
        yield folder / "settings.json", folder, "user"
