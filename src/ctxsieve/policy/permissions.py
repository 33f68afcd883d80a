"""Reads the permission rules in a host's settings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.settings import SettingsFile
from ctxsieve.text.plain import read_utf8

_RULE = re.compile(r"\s*(\w+)(?:\((.*)\))?\s*", re.DOTALL)


class Permission(NamedTuple):
    source: SettingsFile
    verdict: str
    text: str
    tool: str
    specifier: str
    """Empty for a rule that covers every use of the tool."""


def read_permissions(source: SettingsFile) -> Iterator[Permission]:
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
