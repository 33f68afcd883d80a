"""Stores the output of jobs that were left running, as it comes and before each read.

A job's whole lines keep their numbers. After them comes any line that is still being written and,
once the job is over, its status in brackets.
"""

import asyncio
import threading
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from ctxsieve.execution.job import Job
from ctxsieve.store.reading import find
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.capture import text_of
from ctxsieve.text.secrets import forget_values

_GATHER_SECONDS = 0.1  # Each wake-up stores the whole output, so there must not be too many.
_STORE_SECONDS = 1  # Other processes can read only what has been stored.
_STORED_BYTES_A_SECOND = 2 << 20  # A large output is stored less often.


class _State(NamedTuple):
    size: int
    is_over: bool


@dataclass
class _Followed:
    job: Job
    workspace: Workspace
    task: asyncio.Task[None]
    stored: _State | None = None
    """This is the `state` in which the output was last stored."""
    whole_lines: int = 0
    is_in_store: bool = False
    was_purged: bool = False

    @property
    def state(self) -> _State:
        return _State(self.job.output.size, self.job.closed.done())

    def store(self, label: str) -> bool:
        """Store the output so far, and return whether the job is over."""
        if self.is_in_store and not find(self.workspace, label):  # Another process purged it.
            self.forget()
        state = self.state
        if state == self.stored:
            return state.is_over
        if state.is_over:
            text, _ = self.job.output.text()
            ending = filter(None, (self.job.sandbox_note(text), f"[{self.job.status}]"))
            text, run = text_of(text, "\n".join([*ending, ""]).encode()), self.job.run
        else:
            text, self.whole_lines = self.job.output.so_far()
            run = self.job.run._replace(exit_code=None)
        if self.was_purged:  # A purge removes the command too, so it must not come back.
            run = run._replace(command="")
        self.workspace.deposit(label, text, run=run)
        self.stored = state
        self.is_in_store = bool(text.strip() if isinstance(text, bytes) else text)
        return state.is_over

    def forget(self) -> None:
        self.job.output.discard()
        self.was_purged = True
        self.stored, self.whole_lines, self.is_in_store = self.state, 0, False


class Background:
    def __init__(self) -> None:
        self._followed: dict[str, _Followed] = {}
        self._storing = threading.Lock()

    def follow(self, workspace: Workspace, label: str, job: Job) -> None:
        job.output.interleave()
        task = asyncio.create_task(self._keep_stored(label, job))
        self._followed[label] = _Followed(job, workspace, task)

    def sync(self, only: str | None = None) -> None:
        """Store what the jobs have printed since the last time. This blocks."""
        with self._storing:
            for label, followed in self._followed.copy().items():
                if only in (None, label) and followed.store(label):
                    del self._followed[label]

    def next_line(self, label: str) -> int | None:
        """Returns where the next read should start as of the last `sync`, or None after the end."""
        followed = self._followed.get(label)
        return followed.whole_lines + 1 if followed else None

    async def wait(self, label: str, seconds: float) -> None:
        """Return when there is something new to `sync`, the job is over, or the time is up."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while (followed := self._followed.get(label)) and (left := deadline - loop.time()) > 0:
            await asyncio.wait([followed.job.closed], timeout=min(left, _GATHER_SECONDS))
            if followed.stored != followed.state or followed.job.closed.done():
                return

    def forget(self, session: str | None = None, label: str | None = None) -> None:
        """Drop what the jobs, or those named, have printed so far. They run on. This blocks."""
        if label is None:
            forget_values()
        with self._storing:
            for name, followed in self._followed.items():
                if label in (None, name) and session in (None, followed.workspace.session):
                    followed.forget()

    async def _keep_stored(self, label: str, job: Job) -> None:
        over = False
        while not over:
            pause = max(_STORE_SECONDS, job.output.size / _STORED_BYTES_A_SECOND)
            await asyncio.wait([job.closed], timeout=pause)
            over = job.closed.done()
            with suppress(OSError):  # The next read tries again, and reports the error.
                await asyncio.to_thread(self.sync, label)
