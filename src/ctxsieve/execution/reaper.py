"""Ends process trees. Run as a program, it is the guard that does so when the server is gone.

A process belongs to a job if it is in the job's session, descends from a process that is, or
carries the job's mark in its environment, as a daemon that has left both still does.
"""

import os
import shutil
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import psutil

MARK = "CTXSIEVE_JOB"
SCRATCH_PREFIX = "ctxsieve-run-"

_GRACE_SECONDS = 0.5  # enough to remove a lock file, and short of the 2 s that hosts wait


def end(leaders: Collection[int], mark: str) -> None:
    """Ask the jobs' processes to stop, and kill those that do not."""
    import psutil

    members = _members(leaders, mark)
    deadline = time.monotonic() + _GRACE_SECONDS
    # Oldest first: a shell that outlived its child would go on to its next command.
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


def _members(leaders: Collection[int], mark: str) -> "set[psutil.Process]":
    import psutil

    born = psutil.Process().create_time()
    members = set()
    parents = {}
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            parents[process] = process.ppid()
            session = pid if sys.platform == "win32" else os.getsid(pid)
            if session in leaders or (
                process.create_time() >= born and process.environ().get(MARK, "").startswith(mark)
            ):
                members.add(process)
    generation = members
    while pids := {process.pid for process in generation}:
        generation = {child for child, parent in parents.items() if parent in pids} - members
        members |= generation
    return members


def _is_alive(process: "psutil.Process") -> bool:
    import psutil

    with suppress(psutil.Error):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def remove_abandoned(temporary: Path) -> None:
    """Remove the scratch folders of servers that were killed together with their guard."""
    for folder in temporary.glob(f"{SCRATCH_PREFIX}*-*"):
        import psutil

        owner = folder.name.removeprefix(SCRATCH_PREFIX).partition("-")[0]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(folder, ignore_errors=True)


def _guard(scratch: Path) -> None:
    """Follow the server's notes of jobs begun (pid) and over (-pid) until its pipe closes."""
    leaders = set()
    for pid in map(int, sys.stdin.buffer):
        if pid > 0:
            leaders.add(pid)
        else:
            leaders.discard(-pid)
    end(leaders, scratch.name)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _guard(Path(sys.argv[1]))
