"""Whether what is installed in a host would work there."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.settings import load_settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.host import Switch
from ctxsieve.hosts.rivals import rival
from ctxsieve.hosts.settings import member, settings_files, values
from ctxsieve.hosts.wire import MOMENTS
from ctxsieve.install.entries import INCUMBENT
from ctxsieve.install.launcher import STORE_VARIABLE, Launcher, command_line
from ctxsieve.install.layouts import NAME, server_keys
from ctxsieve.install.site import Site
from ctxsieve.memory.searchable import events

_PROBE = "echo round trip"
_TIMEOUT_SECONDS = 30
_CONDENSE = "CTXSIEVE_CONDENSE"


class Health(NamedTuple):
    host: str
    works: bool | None
    """None if it works in part."""
    detail: str
    """What works, or else the fix."""


def check(site: Site) -> Health:
    host = site.host
    if fault := next(_faults(site), ""):
        return Health(host.id, False, fault)
    notes = ["server registered for this project" if site.for_project else "server registered"]
    if _has_hooks(site):
        notes.append("the hook answers")
    elif not host.events:
        notes.append("this host has no hooks")
    if not host.tested:
        notes.append("written from its documentation, and never tried in the host")
    if (store := site.launcher.variables.get(STORE_VARIABLE)) not in (None, str(site.settings.dir)):
        notes.append(f"its store is {store}")
    lacking = [*shortfalls(site)]
    return Health(host.id, None if lacking else True, "; ".join([*lacking, *notes]))


def shortfalls(site: Site) -> Iterator[str]:
    """What a correct registration does not give yet, and what the user can do about it."""
    host, user = site.host, site.users
    if site.lacks_project_files:
        yield f"it needs a file in each project: run {site.command('install')} in each"
    if host.trust_file:
        # Codex keeps a checksum for each hook that is trusted, under the hook's file and place.
        noted = user.file(host.trust_file).get(["hooks", "state"]) or {}
        ours = [key for key in noted if key.startswith(str(site.file(host.hooks_file).path))]
        if len(ours) < len(host.events):
            yield f"its hooks do not run until you trust them under /hooks in {host.name}"
    if host.condenses and not _condenses(site):
        yield "`condense` is off, so its hooks digest nothing"
    elif other := rival(user.host, site.settings, site.project, host.shell_tool):
        yield other.warning


def _condenses(site: Site) -> bool:
    """Claude Code adds the `env` of its settings to a hook's environment."""
    added = _values(site, None, ["env", _CONDENSE]) if site.host.has_plugins else []
    if not added:
        return site.settings.condense
    return load_settings({**site.settings.environ, _CONDENSE: str(added[0][1])}).condense


def _faults(site: Site) -> Iterator[str]:
    if site.is_installed and site.has_plugin:
        yield f"installed twice; keep the plugin with {site.command('uninstall')}"
    if site.for_project and site.other_install:
        yield f"installed twice, for you and for this project; run {site.command('uninstall')}"
    if site.has_plugin:
        program = shutil.which(NAME, path=site.settings.environ.get("PATH"))
        if not program:
            yield "the plugin needs `ctxsieve` on PATH"
        start = Launcher([program or NAME], {})
    else:
        start = site.launcher
        site.install()
        for stale in site.draft.changed:
            yield f"{stale.path} is out of date; run {site.command('install')}"
    if site.incumbent_files():
        yield f"{INCUMBENT} is active too; run `{NAME} install {site.host.id} --replace`"
    yield from switched_off(site)
    if _has_hooks(site) and (fault := _round_trip(site, start)):
        yield f"the hook does not work: {fault}"


def _has_hooks(site: Site) -> bool:
    return site.has_plugin or bool(site.host.events and site.file(site.host.hooks_file).text)


def switched_off(site: Site) -> Iterator[str]:
    """The user's settings that keep the host from running our server or hooks."""
    yield from _unreadable(site)
    server, entry = (site.host.server_file,), ".".join(map(str, server_keys(site.host)))
    switches = [
        (site, Switch(server, f"{entry}.enabled", lambda value: value is False)),
        (site, Switch(server, f"{entry}.disabled", lambda value: value is True)),
        *((site.users, switch) for switch in site.host.switches),
    ]
    for owner, switch in switches:
        keys = [part.format(project=site.project.root.as_posix()) for part in switch.key.split(".")]
        for path, value in _values(owner, switch.files, keys):
            if switch.blocks(value):
                yield f"{'.'.join(keys)} = {json.dumps(value)} in {path} turns it off; remove that"


def _unreadable(site: Site) -> Iterator[str]:
    """We edit files with comments and trailing commas, but not every host reads them."""
    host = site.host
    for name in dict.fromkeys((host.server_file, host.hooks_file)):
        if host.syntax != "JSON5" and name.endswith(".json") and (text := site.file(name).text):
            try:
                json.loads(text if host.syntax == "JSON" else jsonc.without_comments(text))
            except json.JSONDecodeError as error:
                path = site.file(name).path
                yield f"{host.name} reads only {host.syntax}; correct line {error.lineno} of {path}"


def _values(site: Site, names: tuple[str, ...] | None, keys: list[str]) -> list[tuple[Path, Any]]:
    """Those in force: the first, or in Claude Code's layers all lists, since they add up."""
    if names is None:
        layers = values(settings_files(site.settings, site.project), *keys)
        in_force = (each for each in layers if each is layers[0] or isinstance(each.value, list))
        return [(setting.source.file, setting.value) for setting in in_force]
    found = ((file.path, member(file.data, *keys)) for file in map(site.file, names))
    return [(path, value) for path, value in found if value is not None][:1]


def _round_trip(site: Site, start: Launcher) -> str:
    """Send the hook an event, and look for it in a scratch store. Gives the fault, if any."""
    moments = {MOMENTS[event.lower()]: event for event in site.host.events}
    words = start.hook(site.host, moments.get("prompt") or moments["tool"])
    call = {"name": "run_command", "args": {"CommandLine": _PROBE}}
    payload = {"sessionId": "doctor", "cwd": str(site.project.workdir)}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                command_line([*words, f"{STORE_VARIABLE}={scratch}", "CTXSIEVE_MEMORY=on"]),
                shell=True,  # as the host does
                input=json.dumps(payload | {"prompt": _PROBE, "toolCall": call}),
                env=site.settings.environ,
                capture_output=True,
                text=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        folders = Path(scratch).glob("projects/*")
        stored = (events(site.project._replace(folder=folder)) for folder in folders)
        if any(event.text == _PROBE for journal in stored for event in journal):
            return ""
    return done.stderr.strip()[-200:] or "it recorded nothing"
