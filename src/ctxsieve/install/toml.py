"""Reads and edits TOML, keeping the user's comments and layout."""

import difflib
import tomllib
from typing import Any

import tomlkit

from ctxsieve.hosts.jsonc import Keys, nested

loads = tomllib.loads


def put(text: str, keys: Keys, value: Any) -> str:
    """Set `keys` to `value`, making what lies on the way. An index past the end appends."""
    if isinstance(value, dict):
        # At the end of the file, a new table separates no comment from the table that it is about.
        appended = (f"{text}\n" if text else "") + tomlkit.dumps(nested(keys, value))
        try:
            loads(appended)
            return appended
        except ValueError:  # The table is there already, or its parent is written inline.
            pass
    document = tomlkit.parse(text)
    table: Any = document
    while len(keys) > 1 and keys[0] in table:
        table, keys = table[keys[0]], keys[1:]
    if isinstance(keys[0], int):
        table.append(value)
    else:
        table[keys[0]] = nested(keys[1:], value)
    return tomlkit.dumps(document)


def delete(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    table: Any = document
    for key in keys[:-1]:
        table = table[key]
    del table[keys[-1]]
    # To tomlkit, the comments above the next table belong to the one that is deleted.
    before, after = text.splitlines(True), tomlkit.dumps(document).splitlines(True)
    kept = []
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=False)
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        kept += after[new_start:new_end]
        if change != "equal":
            kept += [line for line in before[start:end] if line.lstrip().startswith("#")]
    return "".join(kept).rstrip("\n") + "\n"


def holds_comments(text: str, keys: Keys) -> bool:
    """Deleting keeps every comment, so only the file as a whole can hold one back."""
    return not keys and "#" in text
