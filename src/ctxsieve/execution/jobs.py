"""Starts programs, confined where settings say so, and leaves none behind."""

import asyncio
import itertools
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.private import make_folder
from ctxsieve.base.run import Run
from ctxsieve.execution import reaper
from ctxsieve.execution.background import Background
from ctxsieve.execution.job import Job
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.store.workspace import Workspace

MAX_JOBS = 64
"""Each running job holds two pipes, and macOS gives a process 256 descriptors."""

_TIDY_SECONDS = 0.02


class Jobs:
    def __init__(self, workspace: Workspace) -> None:
        self._environ = workspace.settings.environ
        self.background = Background()
        self._numbers = itertools.count(1)
        self._jobs: list[Job] = []
        """These may still have processes, and so still need their folders."""
        self._unused: set[Path] = set()
        self._watchdog: subprocess.Popen[bytes] | None = None
        temporary = Path(tempfile.gettempdir())
        self._scratch = temporary / f"{reaper.SCRATCH_PREFIX}{os.getpid()}-{os.urandom(6).hex()}"
        reaper.remove_abandoned(temporary)

    @contextmanager
    def folder(self) -> Iterator[Path]:
        """Makes a private folder for one job's script, which stays while the job may need it."""
        if self._watchdog is None or self._watchdog.poll() is not None:
            self._start_watchdog()
        folder = self._scratch / str(next(self._numbers))
        make_folder(folder)
        try:
            yield folder
        finally:
            self._unused.add(folder)
            self._tidy_soon()

    async def start(self, folder: Path, launch: Launch, run: Run, sandbox: Sandbox | None) -> Job:
        if sum(not job.closed.done() for job in self._jobs) >= MAX_JOBS:
            raise UserError(f"{MAX_JOBS} programs are running already, which is the limit")
        job = Job(folder, run, sandbox)
        with ExitStack() as stack:
            if sandbox:
                launch = stack.enter_context(sandbox.around(launch))
            try:
                with open(launch.stdin or os.devnull, "rb", buffering=0) as stdin:
                    await asyncio.get_running_loop().subprocess_exec(
                        lambda: job,
                        *launch.command,
                        cwd=launch.cwd,
                        env={**launch.environ, reaper.MARK: job.mark},
                        stdin=stdin if launch.stdin else None,
                        pass_fds=launch.descriptors,
                        start_new_session=True,
                    )
            except (OSError, ValueError) as error:
                raise UserError(f"cannot start {launch.command[0]}: {error}") from error
            confinement = stack.pop_all()
        self._jobs.append(job)
        self._tell_watchdog()
        # A sandbox's first process keeps the pipes open until nothing runs in it.
        job.closed.add_done_callback(lambda _: confinement.close())
        job.closed.add_done_callback(lambda _: self._tidy_soon())
        return job

    def obey_stop_command(self, code: str) -> str:
        """Confined code cannot signal a job, so we do that if `code` starts with a stop command."""
        for job in (job for job in self._jobs if not job.closed.done()):
            if command := re.match(rf"\s*{job.stop_command}\b", code):
                with suppress(OSError):
                    os.killpg(job.pid, signal.SIGTERM)
                return f"true{code[command.end() :]}"
        return code

    def close(self) -> None:
        """End every process and remove every scratch file. A signal handler may call this."""
        watchdog, self._watchdog = self._watchdog, None
        if watchdog:
            placeholders = [job.sandbox.placeholders for job in self._jobs if job.sandbox]
            reaper.clean_up(self._scratch, [job.pid for job in self._jobs], placeholders)
            watchdog.kill()
            watchdog.communicate()

    def _start_watchdog(self) -> None:
        _watch_without_threads()
        self._watchdog = subprocess.Popen(
            [sys.executable, "-P", reaper.__file__, str(self._scratch)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**self._environ, reaper.MARK: ""},
            start_new_session=True,
        )
        self._tell_watchdog()

    def _tell_watchdog(self) -> None:
        """Tell the watchdog what it would have to clean up if the server died now."""
        leaders = [job.pid for job in self._jobs]
        held = (job.sandbox.placeholders for job in self._jobs if job.sandbox)
        note = json.dumps([leaders, [[each.roots, each.paths] for each in held]])
        if self._watchdog and self._watchdog.stdin:
            with suppress(OSError):  # A watchdog that has died is replaced before the next job.
                self._watchdog.stdin.write(f"{note}\n".encode())

    def _tidy_soon(self) -> None:
        """Tidying is put off a little, so that the reply goes out first."""
        asyncio.get_running_loop().call_later(_TIDY_SECONDS, self._tidy)

    def _tidy(self) -> None:
        # A process id is reused once its group is empty, so the watchdog must forget it by then.
        self._jobs = [job for job in self._jobs if job.has_processes]
        self._tell_watchdog()
        for folder in self._unused.difference(job.folder for job in self._jobs):
            self._unused.remove(folder)
            shutil.rmtree(folder, ignore_errors=True)


def _watch_without_threads() -> None:
    """Python 3.11 starts a thread to wait for each child, which is a tenth of a short call."""
    if sys.platform == "linux" and sys.version_info < (3, 12):
        with suppress(OSError, AttributeError):
            os.close(os.pidfd_open(os.getpid()))
            watcher = asyncio.PidfdChildWatcher()
            watcher.attach_loop(asyncio.get_running_loop())
            asyncio.set_child_watcher(watcher)
