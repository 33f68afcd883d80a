"""Finds the host's settings files and reads the permission rules in them."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.errors import UserError
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.places import host_folder
from ctxsieve.hosts.records import HOSTS
from ctxsieve.project import Project
from ctxsieve.settings import Settings
from ctxsieve.text import read_utf8

_MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": "C:/Program Files/ClaudeCode",
}.get(sys.platform, "/etc/claude-code")
_RULE = re.compile(r"\s*(\w+)(?:\((.*)\))?\s*", re.DOTALL)


class Source(NamedTuple):
    file: Path
    anchor: Path
    """Where a path with one leading slash starts."""
    version: tuple[int, int, int]


class Permission(NamedTuple):
    source: Source
    verdict: str
    text: str
    tool: str
    specifier: str
    """Empty for a rule that covers every use of the tool."""


def sources(settings: Settings, project: Project) -> tuple[Source, ...]:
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
            found.append(Source(file, anchor, (status.st_ino, status.st_size, status.st_mtime_ns)))
    return tuple(found)


def read_permissions(source: Source) -> Iterator[Permission]:
    """A broken file is passed over, unless a deny rule could be lost with it."""
    content = b"".join(read_utf8(source.file)).decode()
    try:
        table = jsonc.loads(content)
    except ValueError as error:
        if "deny" not in content:
            return
        raise UserError(f"cannot read the deny rules in {source.file}: {error}") from error
    for verdict in ("deny", "allow"):
        listed = _member(_member(table, "permissions"), verdict)
        for text in map(str, listed if isinstance(listed, list) else [listed or ""]):
            if rule := _RULE.fullmatch(text):
                yield Permission(source, verdict, text, rule[1], (rule[2] or "").strip())


def _member(table: object, key: str) -> object:
    return table.get(key) if isinstance(table, dict) else None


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
