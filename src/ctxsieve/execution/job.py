"""One running program, and how it ended."""

import asyncio
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import cast

from ctxsieve.base.run import Run
from ctxsieve.execution import reaper
from ctxsieve.execution.sandbox import notes
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.streams import Streams
from ctxsieve.hosts.baseline import shown_by_host
from ctxsieve.store.condense import RawOutput
from ctxsieve.text.long import LongText

MAX_OUTPUT_BYTES = 1 << 30
"""A program that prints more is taken to be in a loop, and is ended."""

_LATE_OUTPUT_SECONDS = 0.1  # `> >(tee log)` writes just after its shell has gone.
_SIGNAL_NAMES = {each.value: each.name for each in signal.Signals}


class Job(asyncio.SubprocessProtocol):
    def __init__(self, folder: Path, run: Run, sandbox: Sandbox | None) -> None:
        self.folder, self._run, self.sandbox = folder, run, sandbox
        self.mark = f"{folder.parent.name}/{folder.name}/"
        self.output = Streams()
        self.stopped_because = ""
        self.remark = ""
        """This tells the reader of a flaw in the text that the program was given."""
        self._loop = asyncio.get_running_loop()
        self._exited: asyncio.Future[None] = self._loop.create_future()
        self._ending: asyncio.Future[None] | None = None
        self.closed: asyncio.Future[None] = self._loop.create_future()
        """This is done when the program has exited and nothing holds its output open."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.SubprocessTransport, transport)
        self.pid = self.transport.get_pid()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        try:
            self.output.write(fd, data)
        except OSError as error:
            self.stop(f"stopped, as some of its output could not be kept: {error.strerror}")
        if self.output.size > MAX_OUTPUT_BYTES:
            self.stop(f"stopped at the output limit of {MAX_OUTPUT_BYTES >> 30} GiB")

    def process_exited(self) -> None:
        self._exited.set_result(None)
        if (self.exit_code or 0) < 0:
            self.stop()

    def connection_lost(self, exc: Exception | None) -> None:
        self.transport.close()
        self.closed.set_result(None)

    async def wait(self, seconds: float | None) -> bool:
        """Returns whether the program exits in that time. What it has started may live on."""
        try:
            await asyncio.wait([self._exited], timeout=seconds)
            if self._exited.done() and not self.closed.done():
                await asyncio.wait([self.closed], timeout=_LATE_OUTPUT_SECONDS)
        except asyncio.CancelledError:
            self.stop("cancelled")
            raise
        return self._exited.done()

    async def finish(self, seconds: float | None, since: float) -> None:
        """Wait for the exit, and force it `seconds` after the monotonic time `since`."""
        spent = time.monotonic() - since
        if not await self.wait(seconds and seconds - spent) and seconds:
            self.stop(f"timed out after {seconds * 1000:,.0f} ms")
        if self._ending:
            await asyncio.wait([self.closed])

    def stop(self, because: str = "") -> None:
        """Begin to end the whole process tree."""
        if self._ending is None:
            self.stopped_because = because
            self._ending = self._loop.run_in_executor(None, reaper.end, [self.pid], self.mark)
            self._ending.add_done_callback(self._hang_up)

    def _hang_up(self, _: object) -> None:
        """Close the pipes, which a process that we may not signal could hold open for ever."""
        self._loop.call_later(_LATE_OUTPUT_SECONDS, self.transport.close)

    @property
    def exit_code(self) -> int | None:
        """The code is negative for a signal, and None while the program runs."""
        return self.transport.get_returncode()

    @property
    def failed(self) -> bool:
        return bool(self.stopped_because or self.exit_code)

    @property
    def run(self) -> Run:
        """A program that we have stopped counts as killed, even if it then exits with 0."""
        stopped = -signal.SIGTERM if self.stopped_because and not self.exit_code else None
        return self._run._replace(exit_code=stopped or self.exit_code)

    @property
    def has_processes(self) -> bool:
        """Whether it, or something it has started, is still there."""
        if sys.platform != "win32" and self.closed.done() and not self._ending:
            with suppress(OSError):
                os.killpg(self.pid, 0)
                return True
        return not self.closed.done()

    @property
    def status(self) -> str:
        if (code := self.exit_code) is not None and code < 0:
            status = f"killed by {_SIGNAL_NAMES.get(-code, f'signal {-code}')}"
        else:
            status = "running" if code is None else f"exit {code}"
        return "; ".join(filter(None, (self.stopped_because or status, self.remark)))

    @property
    def stop_command(self) -> str:
        if sys.platform == "win32":
            return f"taskkill -t -f -pid {self.pid}"
        return f"kill -TERM -{self.pid}"

    def raw_output(self, label: str, platform: str, *, over: bool = True) -> RawOutput:
        """The status of a job that is not `over` tells how to follow and stop it. This blocks."""
        status, stdout_bytes = self.status, None
        if over:
            text, stdout_bytes = self.output.text()
        else:
            text, final_lines = self.output.so_far()
            status += "" if self.exit_code is None else "; a child is still running"
            status += f". Later output (use start={final_lines + 1}; waitFor awaits a pattern): "
            status += f'ctx_read source "{label}". Stop: {self.stop_command}'
        baseline = shown_by_host(self.output.size, failed=self.failed, platform=platform)
        # A run that goes on has no outcome yet for the next one to be compared with.
        run = None if self.exit_code is None else self.run
        return RawOutput(text, label, run, status, self.failed, baseline, stdout_bytes=stdout_bytes)

    def sandbox_note(self, output: bytes | LongText) -> str:
        """Returns a line on the limits that the job may have run into, or nothing."""
        if not self.sandbox:
            return ""
        code, complained = self._run.command, self.output.has_stderr
        note = notes.note(self.sandbox, code, output, failed=self.failed, complained=complained)
        return note if note or self.closed.done() else notes.note_on_running(self.sandbox)
