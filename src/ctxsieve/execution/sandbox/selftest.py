"""Tries the sandbox for `doctor`: that it starts, that it holds, and that tools work in it."""

import socket
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.launch import Launch, for_node
from ctxsieve.execution.sandbox import notes
from ctxsieve.execution.sandbox.confinement import Sandbox
from ctxsieve.execution.sandbox.hosts import profile_for

_SECONDS = 60


class Outcome(NamedTuple):
    works: bool
    text: str
    hindered: tuple[str, ...] = ()
    """These everyday things fail inside. Each comes with its error."""


def self_test(settings: Settings, project: Project) -> Outcome:
    """The result `works`, unless confinement is called for and fails."""
    try:
        if not (profile := profile_for(settings, project)):
            why = "" if settings.sandbox == "off" else ", as no host's settings ask for a sandbox"
            return Outcome(True, f"{settings.sandbox}: code runs with your rights{why}")
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "run")).mkdir()
            Path(scratch, "outside").write_text("text")
            sandbox = Sandbox(profile, settings, project, folder)
            done = _attempt(sandbox, settings, project, f"{scratch}/outside")
    except (UserError, OSError, subprocess.TimeoutExpired) as error:
        return Outcome(False, f"{settings.sandbox}: {error}")
    opening = f"{settings.sandbox}: {Path(sandbox.program).name}, for {profile.origin}"
    started, *lines = done.stdout.splitlines() or [""]
    if started != "started":
        return Outcome(False, f"{opening}, does not start: {done.stderr.strip()}. {notes.START}")
    found: dict[str, list[str]] = defaultdict(list)
    for kind, _, what in (line.partition(" ") for line in lines):
        found[kind].append(what)
    is_reachable = profile.network.is_open or notes.shares_ports(sandbox)
    if breaches := found["breach"] + ([] if is_reachable else found["port"]):
        return Outcome(False, f"{opening}, let a test {' and '.join(breaches)}")
    held = f"A test could neither write outside nor read the store, and {notes.network(sandbox)}"
    working = f"These work inside: {', '.join(found['works'])}"
    return Outcome(True, f"{opening}. {held}. {working}", tuple(found["hindered"]))


def _attempt(
    sandbox: Sandbox, settings: Settings, project: Project, outside: str
) -> subprocess.CompletedProcess[str]:
    script = Path(__file__).with_name("selftest.sh").read_text()
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        tempfile.NamedTemporaryFile(dir=settings.dir) as stored,
    ):
        arguments = [outside, stored.name, str(listener.getsockname()[1]), sys.executable]
        environ = for_node(settings.environ, project.workdir, project.root)
        launch = Launch(["bash", "-c", script, "-", *arguments], project.workdir, environ)
        with sandbox.around(launch) as confined:
            return subprocess.run(
                confined.command,
                cwd=confined.cwd,
                env=confined.environ,
                pass_fds=confined.descriptors,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=_SECONDS,
            )
