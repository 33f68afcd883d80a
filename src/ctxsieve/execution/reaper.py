"""Ends process trees. Run as a program, it is the watchdog that does so after the server's end.

A process belongs to a job if it is in the job's session, descends from a process that is, or
carries the job's mark in its environment, as a daemon that has left both still does.
"""

import json
import os
import shutil
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import psutil

MARK = "CTXSIEVE_JOB"
SCRATCH_PREFIX = "ctxsieve-run-"

_GRACE_SECONDS = 0.5  # This is enough to remove a lock file, and hosts wait for 2 s.


def end(leaders: Collection[int], mark: str) -> None:
    """Ask the jobs' processes to stop, and kill those that do not."""
    members = _members(leaders, mark)
    deadline = time.monotonic() + _GRACE_SECONDS
    # The oldest goes first, as a shell that outlived its child would go on to its next command.
    for process in sorted(members, key=lambda process: (process.create_time(), process.pid)):
        with suppress(psutil.Error):
            process.terminate()
    while any(map(_is_alive, members)) and time.monotonic() < deadline:
        time.sleep(0.01)
    if sys.platform != "win32":
        for leader in leaders:
            with suppress(OSError):
                os.killpg(leader, signal.SIGKILL)
    for process in members | _members(leaders, mark):
        with suppress(psutil.Error):
            process.kill()


def _members(leaders: Collection[int], mark: str) -> set[psutil.Process]:
    born = psutil.Process().create_time()
    parents = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if _belongs(process := psutil.Process(pid), leaders, mark, born):
                parents[process] = process.ppid()
    members, pids = set(parents), {process.pid for process in parents}
    for topmost in (process for process, parent in parents.items() if parent not in pids):
        with suppress(psutil.Error):
            members.update(topmost.children(recursive=True))
    return members


def _belongs(process: psutil.Process, leaders: Collection[int], mark: str, born: float) -> bool:
    if sys.platform != "win32" and os.getsid(process.pid) in leaders:
        return True
    if process.create_time() < born:
        return False
    try:
        return process.environ().get(MARK, "").startswith(mark)
    except (psutil.Error, OSError):  # The id is the last resort, as Windows soon reuses it.
        return process.pid in leaders


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def remove_abandoned(temporary: Path) -> None:
    """Remove the scratch folders of servers that were killed together with their watchdog."""
    for folder in temporary.glob(f"{SCRATCH_PREFIX}*-*"):
        owner = folder.name.removeprefix(SCRATCH_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)


def _watchdog(scratch: Path) -> None:
    """Follow the server's notes until its pipe closes.

    A note is a new job's process id, a finished job's id negated, or a list of placeholders.
    """
    leaders = set()
    placeholders: set[str] = set()
    roots: set[str] = set()
    for note in map(json.loads, sys.stdin.buffer):
        if isinstance(note, list):
            roots.update(note[0])
            placeholders.update(note[1])
        elif note > 0:
            leaders.add(note)
        else:
            leaders.discard(-note)
    end(leaders, scratch.name)
    shutil.rmtree(scratch, ignore_errors=True)
    if placeholders:
        from ctxsieve.execution.sandbox.placeholders import Placeholders

        Placeholders(filter(os.path.isdir, roots), placeholders).close()


if __name__ == "__main__":
    _watchdog(Path(sys.argv[1]))
