"""Whether an installed host's registration is current, and its hook really works."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from ctxsieve import memory
from ctxsieve.hosts.rivals import rival
from ctxsieve.hosts.wire import MOMENTS
from ctxsieve.install.launcher import STORE_VARIABLE, Launcher
from ctxsieve.install.layouts import NAME
from ctxsieve.install.site import INCUMBENT, Site

_PROBE = "echo round trip"
_TIMEOUT_SECONDS = 10


def check(site: Site) -> tuple[bool, str]:
    """The verdict, with the fix or else what works."""
    host, settings = site.host, site.settings
    if site.has_plugin:
        if site.is_installed:
            return False, f"installed twice; keep the plugin with `ctxsieve uninstall {host.id}`"
        if not (program := shutil.which(NAME, path=settings.environ.get("PATH"))):
            return False, "the plugin needs `ctxsieve` on PATH"
        start = Launcher([program], {})
    else:
        start = site.launcher
        site.install()
        if stale := site.draft.changed:
            return False, f"{stale[0].path} is out of date; run `ctxsieve install {host.id}`"
    if site.incumbent_files():
        return False, f"{INCUMBENT} is active too; run `ctxsieve install {host.id} --replace`"
    if not host.events:
        return True, "server registered; this host has no hooks"
    if site.has_project_hooks and not site.file(host.hooks_file).text:
        return True, f"server registered; for hooks in this project: `ctxsieve install {host.id}`"
    if host.dialect == "claude" and site.file(host.hooks_file).get(["disableAllHooks"]):
        return False, f"remove disableAllHooks from {site.file(host.hooks_file).path}"
    if fault := _round_trip(site, start):
        return False, f"the hook does not work: {fault}"
    detail = "server registered; the hook answers"
    if other := rival(
        host, settings, site.project, "run_shell_command" if host.dialect == "gemini" else "Bash"
    ):
        detail += f"; no condensing, as this hook may replace results too: {other}"
    if (store := start.variables.get(STORE_VARIABLE)) not in (None, str(settings.dir)):
        detail += f"; its store is {store}"
    return True, detail


def _round_trip(site: Site, start: Launcher) -> str:
    """Send the hook an event, and look for it in a scratch store. Gives the fault, if any."""
    moments = {MOMENTS[event.lower()]: event for event in site.host.events}
    command = start.hook(site.host, moments.get("prompt") or moments["tool"])
    call = {"name": "run_command", "args": {"CommandLine": _PROBE}}
    payload = {"sessionId": "doctor", "cwd": str(site.project.workdir)}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                [*command, f"{STORE_VARIABLE}={scratch}"],
                input=json.dumps(payload | {"prompt": _PROBE, "toolCall": call}),
                env=site.settings.environ,
                capture_output=True,
                text=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        folders = Path(scratch).glob("projects/*")
        stored = (memory.events(site.project._replace(folder=folder)) for folder in folders)
        if any(event.text == _PROBE for events in stored for event in events):
            return ""
    return done.stderr.strip()[-200:] or "it recorded nothing"
