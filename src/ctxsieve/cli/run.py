"""`run`: run a command, and print its output or a digest of it."""

import asyncio
import shlex
import shutil
import signal
import sys
import time
from argparse import Namespace
from contextlib import closing
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.run import Run
from ctxsieve.cli.digest import show
from ctxsieve.execution.job import Job
from ctxsieve.execution.jobs import Jobs
from ctxsieve.execution.languages import SHELL, find_runner
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.policy.rules import load_rules
from ctxsieve.store import inbox
from ctxsieve.store.workspace import Workspace
from ctxsieve.text import plain

# Shells and timeout(1) give these exit codes.
_TIMED_OUT = 124
_NOT_FOUND = 127
_SIGNALLED = 128
_HOSTS_SANDBOXES = ("SANDBOX_RUNTIME", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
"""A host sets one of these for a command that it has confined, and sandboxes may not nest."""


def run(args: Namespace, workspace: Workspace) -> int:
    settings, project = workspace.settings, workspace.project
    words = args.words[1:] if args.words[:1] == ["--"] else args.words
    if not words:
        raise UserError("give a command: ctxsieve run -- COMMAND")
    if settings.sandbox == "auto" and settings.environ.keys() & _HOSTS_SANDBOXES:
        workspace.settings = settings._replace(sandbox="off")
    if program := shutil.which(words[0], path=settings.environ.get("PATH")):
        line, command = shlex.join(words), [program, *words[1:]]
    elif len(words) == 1:
        line, command = words[0], [find_runner(SHELL, settings.environ).program, "-c", words[0]]
    else:
        print(f"ctxsieve: {words[0]}: command not found", file=sys.stderr)
        return _NOT_FOUND
    load_rules(settings, project).check_command(line, Path.cwd())

    launch = Launch(command, Path.cwd(), settings.environ, stdin=None)
    seconds = args.timeout and args.timeout / 1000
    job, interruption = asyncio.run(_finished(workspace, launch, line, seconds))
    raw = job.raw_output(inbox.new_label("run", project.inbox), settings.platform)
    show(workspace, "run", raw, args)
    if note := job.sandbox_note(raw.text):
        print(note)
    if interruption:
        return _SIGNALLED + interruption
    code = _TIMED_OUT if job.stopped_because else job.exit_code or 0
    return code if code >= 0 else _SIGNALLED - code


async def _finished(
    workspace: Workspace, launch: Launch, line: str, seconds: float | None
) -> tuple[Job, int]:
    """Return the job, and the signal that made us end it early. Its output is still shown."""
    settings, project = workspace.settings, workspace.project
    loop, profile = asyncio.get_running_loop(), profile_for(settings, project)
    interruption = 0
    with closing(Jobs(workspace)) as jobs, jobs.folder() as folder:
        sandbox = Sandbox(profile, settings, project, folder) if profile else None
        job = await jobs.start(folder, launch, Run(plain.as_name(line), str(launch.cwd)), sandbox)

        def interrupt(number: int, _: object) -> None:
            nonlocal interruption
            interruption = number
            loop.call_soon_threadsafe(job.stop, "interrupted")

        previous = {n: signal.signal(n, interrupt) for n in (signal.SIGINT, signal.SIGTERM)}
        await job.finish(seconds, time.monotonic())
        for number, handler in previous.items():
            signal.signal(number, handler)
        if not job.closed.done():  # What it has left running must go before its sandbox does.
            job.stop()
        await job.closed
    return job, interruption
