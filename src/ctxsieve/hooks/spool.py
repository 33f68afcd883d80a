"""Holds output that a sandboxed shell cannot store, until a hook outside the sandbox runs."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.hooks.hook import Hook
from ctxsieve.store import ledger

_USER = "" if sys.platform == "win32" else f"-{os.getuid()}"
_NAME = f"ctxsieve{_USER}"
_LABEL = r"(bash|mcp)#[0-9a-f]{6}"


def stand_in(hook: Hook) -> Project:
    """The project, with its folder in a place that the sandbox may write to."""
    spool = Path(hook.settings.environ.get("TMPDIR") or "/tmp", _NAME)
    spool.mkdir(mode=0o700, exist_ok=True)
    if not _is_private(spool):
        raise PermissionError(f"{spool} is not ours alone")
    return hook.project._replace(folder=spool / hook.project.folder.name)


def collect(hook: Hook) -> None:
    """Move whatever waits for this project into its inbox."""
    environ = hook.settings.environ
    bases = {environ.get("TMPDIR") or "/tmp", environ.get("CLAUDE_CODE_TMPDIR") or "/tmp"}
    # Inside Claude Code's sandbox, TMPDIR is a folder of the host's below the usual one.
    for base in bases:
        for below in ("", "claude", f"claude{_USER}"):
            spool = os.path.join(base, below, _NAME)
            folder = os.path.join(spool, hook.project.folder.name)
            with suppress(OSError):
                if _is_private(folder) and _is_private(spool):
                    _move(hook.project._replace(folder=Path(folder)), hook.project)


def _is_private(folder: str | Path) -> bool:
    status = os.lstat(folder)
    return stat.S_ISDIR(status.st_mode) and (
        sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    )


def _move(spooled: Project, project: Project) -> None:
    """Any sandboxed command could have written these files, so none is taken on trust."""
    import re

    from ctxsieve.store import inbox
    from ctxsieve.text.plain import from_string

    for path in inbox.waiting(spooled.inbox) if _is_private(spooled.inbox) else ():
        with suppress(ValueError, TypeError):
            if _is_plain_file(path) and re.fullmatch(_LABEL, (item := inbox.load(path)).label):
                text = from_string(item.text.decode("utf-8", "replace"))
                inbox.deposit(project.inbox, item.label, text, str(item.session))
        path.unlink()
    with suppress(ValueError, TypeError):
        for entry in ledger.entries(spooled.ledger) if _is_plain_file(spooled.ledger) else ():
            sizes = {name: int(getattr(entry, name)) for name in ("stored", "returned", "baseline")}
            ledger.record(project.ledger, str(entry.session), str(entry.tool), **sizes)
    spooled.ledger.unlink()
    spooled.inbox.rmdir()
    spooled.folder.rmdir()


def _is_plain_file(path: Path) -> bool:
    return stat.S_ISREG(path.lstat().st_mode)
