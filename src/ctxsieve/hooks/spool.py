"""Holds output that a sandboxed shell cannot store, until a hook outside the sandbox runs."""

import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from ctxsieve.base.private import write_atomically
from ctxsieve.base.project import Project
from ctxsieve.base.run import Run
from ctxsieve.hooks.hook import Hook
from ctxsieve.store import inbox, ledger
from ctxsieve.text.plain import from_string

_USER = "" if sys.platform == "win32" else f"-{os.getuid()}"
_NAME = f"ctxsieve{_USER}"
_LABEL = r"(bash|mcp)#[0-9a-f]{6}"
_RECORD = r"[0-9a-f]{16}\.(reply|outcome)"


def spooled_project(hook: Hook) -> Project:
    """Return the project with its folder moved to a place that the sandbox may write to."""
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

    def cleaned(text: object) -> str:
        return from_string(str(text)).decode()

    for path in _plain_files(spooled.inbox):
        with suppress(ValueError, TypeError):
            if re.fullmatch(_LABEL, (item := inbox.load(path)).label):
                text = from_string(item.text.decode("utf-8", "replace"))
                if run := item.run:
                    run = Run(cleaned(run.command), cleaned(run.folder), int(run.exit_code or 0))
                inbox.deposit(project.inbox, item.label, text, str(item.session), run=run)
        path.unlink()
    for path in _plain_files(spooled.runs):
        if re.fullmatch(_RECORD, path.name):
            write_atomically(project.runs / path.name, path.read_bytes())
        path.unlink()
    with suppress(ValueError, TypeError):
        for entry in ledger.entries(spooled.ledger) if _is_plain_file(spooled.ledger) else ():
            sizes = {name: int(getattr(entry, name)) for name in ("stored", "returned", "baseline")}
            session, tool, source = map(str, (entry.session, entry.tool, entry.source))
            ledger.record(project.ledger, session, tool, source=source, **sizes)
    for path in (spooled.ledger, inbox.sequence_file(spooled.inbox)):
        path.unlink(missing_ok=True)
    for folder in (spooled.runs, spooled.inbox, spooled.folder):
        with suppress(OSError):  # Another command may be writing there right now.
            folder.rmdir()


def _plain_files(folder: Path) -> list[Path]:
    is_ours = os.path.lexists(folder) and _is_private(folder)
    found = sorted(folder.iterdir()) if is_ours else []
    return [path for path in found if path.suffix != ".part" and _is_plain_file(path)]


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()
