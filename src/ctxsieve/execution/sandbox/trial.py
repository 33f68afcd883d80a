"""Proves for `doctor` that the sandbox starts and holds."""

from __future__ import annotations

import socket
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.launch import Launch
from ctxsieve.execution.sandbox import confine, notes, profile_for

if TYPE_CHECKING:
    from ctxsieve.execution.sandbox.confinement import Sandbox

_SECONDS = 20
_SCRIPT = """
: > "$TMPDIR/inside" && echo started
{ : > "$1/outside"; } 2>/dev/null && echo "write outside the project"
{ : < "$2"; } 2>/dev/null && echo "read the store"
{ : < "/dev/tcp/127.0.0.1/$3"; } 2>/dev/null && echo "reach the network"
"""


class Trial(NamedTuple):
    works: bool
    text: str


def trial(settings: Settings, project: Project) -> Trial:
    """The mode and what it comes to here. Works, unless confinement is called for and fails."""
    try:
        if not (profile := profile_for(settings, project)):
            why = "" if settings.sandbox == "off" else ", as no host's settings ask for a sandbox"
            return Trial(True, f"{settings.sandbox}: code runs with your rights{why}")
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "run")).mkdir()
            sandbox = confine(profile, settings, project, folder)
            done = _attempt(sandbox, settings, project, scratch)
    except (UserError, OSError, subprocess.TimeoutExpired) as error:
        return Trial(False, f"{settings.sandbox}: {error}")
    opening = f"{settings.sandbox}: {sandbox.enforcer}, for {profile.origin}"
    started, *breaches = done.stdout.splitlines() or [""]
    if started != "started":
        fix = "allow it unprivileged user namespaces (on Ubuntu, with an AppArmor profile)"
        return Trial(False, f"{opening}, does not start: {done.stderr.strip()}. Fix: {fix}")
    if breaches := [each for each in breaches if not (profile.network.is_open and "net" in each)]:
        return Trial(False, f"{opening}, let a trial {' and '.join(breaches)}")
    held = f"A trial could neither write outside nor read the store, and {notes.network(sandbox)}"
    return Trial(True, f"{opening}. {held}")


def _attempt(
    sandbox: Sandbox, settings: Settings, project: Project, outside: str
) -> subprocess.CompletedProcess[str]:
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        tempfile.NamedTemporaryFile(dir=settings.dir) as stored,
    ):
        arguments = [outside, stored.name, str(listener.getsockname()[1])]
        launch = Launch(["bash", "-c", _SCRIPT, "-", *arguments], project.workdir, settings.environ)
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
