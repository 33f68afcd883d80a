"""Edits a host's file in memory, so that the edit can be shown, or dropped on any error."""

import difflib
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import write_atomically
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.jsonc import Keys
from ctxsieve.hosts.wire import Json
from ctxsieve.install import toml

_BOM = "\ufeff"
_AS_FOUND = "surrogateescape"  # A comment in a legacy encoding keeps its bytes.
_TRIMMINGS = {"matcher", "version"}  # These mean nothing once the hooks beside them are gone.
_BLOCK_START, _BLOCK_END = "<!-- ctxsieve for {} -->\n", "<!-- /ctxsieve -->\n"
_FRONT_MATTER = {".mdc": "---\nalwaysApply: true\n---\n"}  # Without it, Cursor skips the rule.


class ConfigFile:
    """`text` has LF line ends and no BOM, whatever the file has. Empty text means no file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._saved = self._read()
        if b"\0" in self._saved:
            raise UserError(f"{path} is left alone: it is not UTF-8, which is all that hosts read")
        text = self._saved.decode("utf-8", _AS_FOUND)
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self.original = self.text = text.removeprefix(_BOM).replace(self._newline, "\n")
        self._format: ModuleType = toml if path.suffix == ".toml" else jsonc

    @property
    def data(self) -> Json:
        try:
            data = self._format.loads(self.text)
        except (ValueError, RecursionError) as error:
            reason = " ".join(str(error).split())[:150]
            raise UserError(f"{self.path} does not parse, and is left alone: {reason}") from error
        if not isinstance(data, dict):
            raise UserError(f"{self.path} is not a JSON object, and is left alone")
        return data

    def get(self, keys: Keys) -> Any:
        value: Any = self.data
        for depth, key in enumerate(keys):
            if isinstance(value, dict) and isinstance(key, str):
                value = value.get(key)
            elif isinstance(value, list) and isinstance(key, int):
                value = value[key] if key < len(value) else None
            elif value is not None:
                place = ".".join(map(str, keys[:depth]))
                raise UserError(f"{self.path} is left alone: {place} has an unexpected type")
        return value

    def put(self, keys: Keys, value: Any) -> None:
        if self.get(keys) != value:
            self.text = self._format.put(self.text, keys, value)

    def delete(self, keys: Keys) -> None:
        """Remove the value at `keys`, and whatever that leaves empty."""
        self.text = self._format.delete(self.text, keys)
        parent = keys[:-1]
        while (rest := self.get(parent)) is None:  # A TOML table may go with its last child.
            parent = parent[:-1]
        is_bare = not rest or (isinstance(rest, dict) and rest.keys() <= _TRIMMINGS)
        if is_bare and not self._format.holds_comments(self.text, parent):
            if parent:
                self.delete(parent)
            elif not self.path.is_symlink():
                self.text = ""

    def has_block(self, host: str) -> bool:
        """A block is our part of a file of instructions that the user may write in too."""
        return _BLOCK_START.format(host) in self.text

    def put_block(self, host: str, advice: str) -> None:
        block = f"{_BLOCK_START.format(host)}{advice}\n{_BLOCK_END}"
        if block not in self.text:
            self.remove_block(host)
            before = self.text or _FRONT_MATTER.get(self.path.suffix, "")
            self.text = f"{before}\n{block}" if before else block

    def remove_block(self, host: str) -> None:
        if self.has_block(host):
            rest = re.sub(rf"(?s)\n?{_BLOCK_START.format(host)}.*?{_BLOCK_END}", "", self.text)
            self.text = "" if rest in ("\n", *_FRONT_MATTER.values()) else rest

    def diff(self) -> str:
        before, after, name = self.original.splitlines(), self.text.splitlines(), str(self.path)
        # The diff has no context, because the lines around ours may hold another server's key.
        lines = difflib.unified_diff(before, after, name, name, n=0, lineterm="")
        return "\n".join(lines).encode("utf-8", "replace").decode()

    def check(self) -> None:
        if self._read() != self._saved:
            raise UserError(f"{self.path} has just been changed by another program; try again")
        if self.path.exists() and not os.access(self.path, os.W_OK):
            raise UserError(f"{self.path} is read-only")

    def save(self, *roots: Path) -> None:
        """An emptied file is removed, and so are the folders below `roots` that it leaves empty."""
        if not (self.text or self.path.is_symlink()):
            self.path.unlink()
            with suppress(OSError):  # This stops at the first folder that still holds something.
                for folder in self.path.parents:
                    if folder in roots or not any(map(folder.is_relative_to, roots)):
                        break
                    folder.rmdir()
            return
        target = self.path.resolve()  # A link into someone's dotfiles stays a link.
        mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
        text = self._bom + self.text.replace("\n", self._newline)
        write_atomically(target, text.encode("utf-8", _AS_FOUND))
        if mode is not None:
            target.chmod(mode)

    def _read(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""
