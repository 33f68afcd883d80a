"""Finds the host's settings files and reads the permission rules in them."""

import json
import os
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ctxsieve.errors import UserError
from ctxsieve.project import Project
from ctxsieve.settings import Settings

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
    found = []
    for file, anchor in _candidates(project, settings.home, user):
        try:
            status = os.stat(file)
        except OSError:
            continue
        found.append(Source(file, anchor, (status.st_ino, status.st_size, status.st_mtime_ns)))
    return tuple(found)


def read_permissions(source: Source) -> Iterator[Permission]:
    try:
        content = source.file.read_bytes()
        permissions = json.loads(content.strip() or b"{}")["permissions"]
    except (KeyError, TypeError):
        return
    except (OSError, ValueError) as error:
        raise UserError(f"cannot read the permission rules in {source.file}: {error}") from error
    for verdict in ("deny", "allow"):
        for text in permissions.get(verdict) or ():
            if rule := _RULE.fullmatch(str(text)):
                yield Permission(source, verdict, text, rule[1], (rule[2] or "").strip())


@lru_cache(maxsize=4)
def _candidates(project: Project, home: Path, user: str | None) -> list[tuple[Path, Path]]:
    user_folder = Path(user or home / ".claude")
    managed = Path(_MANAGED)
    policies = [managed / "managed-settings.json", *managed.glob("managed-settings.d/*.json")]
    return [
        *((file, project.root) for file in policies),
        *(
            (folder / ".claude" / name, folder)
            for folder in dict.fromkeys((project.workdir, project.root))
            for name in ("settings.local.json", "settings.json")
        ),
        (user_folder / "settings.json", user_folder),
    ]
