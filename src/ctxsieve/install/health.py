"""Checks whether what is installed in a host would work there."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings, load_settings
from ctxsieve.hosts import jsonc
from ctxsieve.hosts.conflicts import conflict
from ctxsieve.hosts.settings import member, settings_files, strings, values
from ctxsieve.hosts.wire import EVENT_KINDS
from ctxsieve.install.entries import INCUMBENT, NAME
from ctxsieve.install.installation import Installation, installations
from ctxsieve.install.launcher import STORE_VARIABLE, Launcher, command_line
from ctxsieve.memory.searchable import events

_PROBE = "echo round trip"
_TIMEOUT_SECONDS = 30
_NEEDED_TOOLS = {"mcp__ctxsieve", "mcp__ctxsieve__*", "mcp__ctxsieve__ctx_read"}
# These settings of one host or another can turn us off. Each test is given the setting's value.
_SWITCHES: dict[str, Callable[[Any], bool]] = {
    "disableAllHooks allowManagedHooksOnly {server}.disabled": lambda value: value is True,
    "hooksConfig.enabled features.hooks features.codex_hooks plugins.enabled {server}.enabled"
    " plugins.entries.ctxsieve.hooks.allowPromptInjection": lambda value: value is False,
    "disabledMcpjsonServers projects.{project}.disabledMcpServers disabledServers mcp.excluded"
    " plugins.deny": lambda names: NAME in strings(names),
    "mcp.allowed plugins.allow": lambda names: bool(names) and NAME not in strings(names),
    "permissions.deny": lambda rules: not _NEEDED_TOOLS.isdisjoint(strings(rules)),
}


class Health(NamedTuple):
    host: str
    works: bool | None
    """It is None if the installation works in part."""
    detail: str
    """This says what works, or else how to fix it."""


def check_hosts(settings: Settings, project: Project) -> list[Health]:
    """Check each host that we are installed in, for the user or for this project."""
    checks = []
    for each in installations(settings, project):
        try:
            if each.is_installed or (each.has_plugin and not each.for_project):
                checks.append(_check(each))
        except (UserError, OSError) as error:
            checks.append(Health(each.host.id, False, str(error)))
    return checks


def _check(target: Installation) -> Health:
    host = target.host
    if fault := next(_faults(target), ""):
        return Health(host.id, False, fault)
    notes = ["server registered for this project" if target.for_project else "server registered"]
    if _has_hooks(target):
        notes.append("the hook answers")
    elif not host.events:
        notes.append("this host has no hooks")
    if not host.tested:
        notes.append("written from its documentation, and never tried in the host")
    store = target.launcher.variables.get(STORE_VARIABLE)
    if store not in (None, str(target.settings.dir)):
        notes.append(f"its store is {store}")
    lacking = [*shortfalls(target)]
    return Health(host.id, None if lacking else True, "; ".join([*lacking, *notes]))


def shortfalls(target: Installation) -> Iterator[str]:
    """Say what a correct registration does not give yet, and what the user can do about it."""
    host, user = target.host, target.of_user
    if target.lacks_project_files:
        yield f"it needs a file in each project: run {target.command('install')} in each"
    if host.needs_trust:
        # Codex keeps a checksum for each hook that is trusted, under the hook's file and place.
        noted = user.file(host.server_file).get(["hooks", "state"]) or {}
        ours = [key for key in noted if key.startswith(str(target.file(host.hooks_file).path))]
        if len(ours) < len(host.events):
            yield f"its hooks do not run until you trust them under /hooks in {host.name}"
    settings = target.settings
    # Claude Code adds the `env` of its settings to a hook's environment.
    for _, value in _in_claudes_layers(target, ["env", "CTXSIEVE_CONDENSE"]):
        settings = load_settings({**settings.environ, "CTXSIEVE_CONDENSE": str(value)})
    if host.condenses and not settings.condense:
        yield "`condense` is off, so its hooks digest nothing"
    elif warning := conflict(user.host, settings, target.project, host.shell_tool):
        yield warning


def switched_off(target: Installation) -> Iterator[str]:
    """Name the user's settings that keep the host from running our server or hooks."""
    host = target.host
    # We can edit files with comments and trailing commas, but not every host reads them.
    for name in dict.fromkeys((host.server_file, host.hooks_file)):
        if host.syntax != "JSON5" and name.endswith(".json") and (text := target.file(name).text):
            try:
                json.loads(text if host.syntax == "JSON" else jsonc.without_comments(text))
            except json.JSONDecodeError as error:
                path = target.file(name).path
                yield f"{host.name} reads only {host.syntax}; correct line {error.lineno} of {path}"
    files = dict.fromkeys([*target.readable_files(), *target.of_user.readable_files()])
    tables = [(file.path, file.data) for file in files]
    for names, turns_off in _SWITCHES.items():
        for name in names.replace("{server}", f"{host.server_key}.{NAME}").split():
            keys = [key.format(project=target.project.root.as_posix()) for key in name.split(".")]
            found = [(path, member(table, *keys)) for path, table in tables]
            first = [(path, value) for path, value in found if value is not None][:1]
            for path, value in _in_claudes_layers(target, keys) or first:
                if turns_off(value):
                    setting = f"{'.'.join(keys)} = {json.dumps(value)}"
                    yield f"{setting} in {path} turns it off; remove that"


def _in_claudes_layers(target: Installation, keys: list[str]) -> list[tuple[Path, Any]]:
    """Find the values in force. The first layer decides, except that lists add up."""
    files = settings_files(target.settings, target.project) if target.host.is_claude else ()
    layers = values(files, *keys)
    in_force = (each for each in layers if each is layers[0] or isinstance(each.value, list))
    return [(each.source.file, each.value) for each in in_force]


def _faults(target: Installation) -> Iterator[str]:
    if target.is_installed and target.has_plugin:
        yield f"installed twice; keep the plugin with {target.command('uninstall')}"
    if target.for_project and target.in_other_scope:
        yield f"installed twice, for you and for this project; run {target.command('uninstall')}"
    start = target.launcher
    if not target.has_plugin:
        target.install()
        for stale in target.changed:
            yield f"{stale.path} is out of date; run {target.command('install')}"
    elif program := shutil.which(NAME, path=target.settings.environ.get("PATH")):
        start = Launcher([program], {})
    else:
        yield "the plugin needs `ctxsieve` on PATH"
    if target.incumbent_files():
        yield f"{INCUMBENT} is active too; run `{NAME} install {target.host.id} --replace`"
    yield from switched_off(target)
    if _has_hooks(target) and (fault := _round_trip(target, start)):
        yield f"the hook does not work: {fault}"


def _has_hooks(target: Installation) -> bool:
    name = target.host.hooks_file
    return target.has_plugin or bool(name and target.file(name).text)


def _round_trip(target: Installation, start: Launcher) -> str:
    """Send the hook an event, and look for it in a scratch store. Return the fault, if any."""
    by_kind = {EVENT_KINDS[event.lower()]: event for event in target.host.events}
    words = start.hook(target.host, by_kind.get("prompt") or by_kind["tool"])
    call = {"name": "run_command", "args": {"CommandLine": _PROBE}}
    payload = {"sessionId": "doctor", "cwd": str(target.project.workdir)}
    with tempfile.TemporaryDirectory() as scratch:
        try:
            done = subprocess.run(
                command_line([*words, f"{STORE_VARIABLE}={scratch}", "CTXSIEVE_MEMORY=on"]),
                shell=True,  # The host starts it through a shell too.
                input=json.dumps(payload | {"prompt": _PROBE, "toolCall": call}),
                env=target.settings.environ,
                capture_output=True,
                text=True,
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
        for folder in Path(scratch).glob("projects/*"):
            if _PROBE in (event.text for event in events(target.project._replace(folder=folder))):
                return ""
    return done.stderr.strip()[-200:] or "it recorded nothing"
