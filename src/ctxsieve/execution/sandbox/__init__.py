"""Confines code with the operating system's own means, as the host confines its shell.

A host's settings give a `Profile`, that gives one run's `Boundary`, and a program enforces that:
bubblewrap on Linux, sandbox-exec on macOS, or sandbox-runtime where domains are listed.
"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.sandbox.hosts import profile_for
from ctxsieve.execution.sandbox.profile import Needs, Profile

if TYPE_CHECKING:
    from ctxsieve.execution.sandbox.confinement import Sandbox

__all__ = ["confine", "profile_for"]


def confine(
    profile: Profile, settings: Settings, project: Project, folder: Path, needs: Needs = Needs()
) -> Sandbox:
    """The sandbox for the run whose own folder is `folder`, or a refusal. Blocking."""
    if sys.platform not in ("linux", "darwin"):
        raise profile.unavailable("there is none for this system. Work in WSL 2")
    from ctxsieve.execution.sandbox.confinement import Sandbox

    return Sandbox(profile, settings, project, folder, needs)
