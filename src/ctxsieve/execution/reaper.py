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
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from ctxsieve.execution.sandbox.placeholders import Placeholders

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
    members: set[psutil.Process] = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process not in members and _belongs(process, leaders, mark, born):
                members |= {process, *process.children(recursive=True)}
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


def clean_up(scratch: Path, leaders: Collection[int], placeholders: Iterable[Placeholders]) -> None:
    """End all of a server's jobs, and then remove the files that they needed."""
    end(leaders, scratch.name)
    shutil.rmtree(scratch, ignore_errors=True)
    for each in placeholders:
        each.close()


def _watchdog(scratch: Path) -> None:
    """Wait for the server's pipe to close. Its last whole line lists what is left to clean up."""
    leaders, held = [], []
    for line in sys.stdin.buffer:
        with suppress(ValueError):
            leaders, held = json.loads(line)
    clean_up(scratch, leaders, (Placeholders(roots, paths) for roots, paths in held))


if __name__ == "__main__":
    _watchdog(Path(sys.argv[1]))
