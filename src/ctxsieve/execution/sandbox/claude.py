"""Reads Claude Code's `sandbox` settings."""

import os
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.execution.sandbox.profile import Network, Profile
from ctxsieve.hosts.places import host_folder
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.settings import SettingsFile, member, settings_files, strings, values
from ctxsieve.policy.paths import PathRule, path_rules
from ctxsieve.policy.permissions import Permission, read_permissions

_CREDENTIALS = ("~/.ssh", "~/.aws", "~/.azure", "~/.gnupg", "~/.config/gcloud", "~/.vault-token")
_OWN_STATE = (".credentials.json", "file-history", "daemon")
"""The host hides these two lists by default. The second is in its own folder."""
_WILDCARDS = frozenset("*?[")

Files = tuple[SettingsFile, ...]


def profile(settings: Settings, launch: Project, *, enabled: str = "") -> Profile | None:
    """`enabled` names a reason to confine even if these settings do not ask for it."""
    folder = host_folder(HOSTS["claude-code"], settings)
    return _profile(settings_files(settings, launch), launch, settings.home, folder, enabled)


@lru_cache(maxsize=4)
def _profile(
    files: Files, launch: Project, home: Path, folder: Path, origin: str
) -> Profile | None:
    # Any file may tighten. Only those that confined code cannot have written may loosen, and that
    # the host reads for certain: a forged Git file can pass any folder off as the main checkout.
    own = tuple(each for each in files if each.level in ("managed", "user"))
    trusted = tuple(
        each for each in files if each in own or each.file.parent.parent == launch.workdir
    )
    switches = values(files, "sandbox", "enabled", guarding='"sandbox"')
    switch = next((each for each in switches if each.value is True or each.source in trusted), None)
    if switch and switch.value is True:
        origin = f"sandbox.enabled in {switch.source.file}"
    if not origin:
        return None

    def unreadable(sources: Files) -> list[PathRule]:
        denied = _listed(sources, "sandbox", "filesystem", "denyRead")
        return _rules([*denied, *_credentials(sources, "files", "path")], launch, home)

    reopening = _unless_locked(trusted, "sandbox", "filesystem", "allowManagedReadPathsOnly")
    readable = _paths(reopening, home, "sandbox", "filesystem", "allowRead")
    by_default = [
        (name, SettingsFile(folder / "settings.json", folder, "user", ()))
        for name in (*_CREDENTIALS, *_OWN_STATE)
        if not any(_path(name, folder, home) == path and each in own for path, each in readable)
    ]
    hidden = _rules(by_default, launch, home)
    users_denials = hidden + unreadable(own)

    def granted(found: list[tuple[Path, SettingsFile]]) -> tuple[Path, ...]:
        """A repository cannot reopen what its user hides."""
        return tuple(
            path
            for path, source in found
            if source in own
            or not any(rule.covers(os.path.realpath(path) + "/") for rule in users_denials)
        )

    allowing = _unless_locked(trusted, "allowManagedPermissionRulesOnly")
    writable = [
        *_paths(trusted, home, "sandbox", "filesystem", "allowWrite"),
        *_edited(path_rules(_permissions(allowing, "allow", "Edit"), launch, home)),
    ]
    unwritable = _listed(files, "sandbox", "filesystem", "denyWrite")
    return Profile(
        origin,
        added=granted(_paths(trusted, home, "permissions", "additionalDirectories")),
        writable=granted(writable),
        unwritable=tuple(_rules(unwritable, launch, home)),
        unreadable=tuple(hidden + unreadable(files)),
        readable=granted(readable),
        secrets=tuple(name for name, _ in _credentials(files, "envVars", "name")),
        network=_network(files, trusted, home),
    )


def _network(files: Files, trusted: Files, home: Path) -> Network:
    def is_on(key: str) -> bool:
        return any(each.value is True for each in values(trusted, "sandbox", "network", key)[:1])

    allowing = _unless_locked(trusted, "sandbox", "network", "allowManagedDomainsOnly")
    sockets = _paths(trusted, home, "sandbox", "network", "allowUnixSockets")
    services = _listed(trusted, "sandbox", "network", "allowMachLookup")
    return Network(
        allowed=_domains(allowing, "allowedDomains", "allow"),
        denied=_domains(files, "deniedDomains", "deny"),
        unix_sockets=is_on("allowAllUnixSockets"),
        socket_paths=tuple(os.path.realpath(path) for path, _ in sockets),
        local_binding=is_on("allowLocalBinding"),
        services=tuple(name for name, _ in services),
    )


def _unless_locked(trusted: Files, *keys: str) -> Files:
    """Returns only the managed files if they set the switch at `keys`, or else `trusted`."""
    managed = tuple(each for each in trusted if each.level == "managed")
    return managed if any(each.value for each in values(managed, *keys)) else trusted


def _paths(files: Files, home: Path, *keys: str) -> list[tuple[Path, SettingsFile]]:
    return [(_path(name, each.anchor, home), each) for name, each in _listed(files, *keys)]


def _listed(files: Files, *keys: str) -> list[tuple[str, SettingsFile]]:
    return [(name, each.source) for each in values(files, *keys) for name in strings(each.value)]


def _credentials(files: Files, kind: str, key: str) -> Iterator[tuple[str, SettingsFile]]:
    """The host may show a stand-in that only its own proxy understands. We hide them all."""
    for setting in values(files, "sandbox", "credentials", kind):
        entries: list[Any] = setting.value if isinstance(setting.value, list) else []
        yield from ((name, setting.source) for e in entries for name in strings(member(e, key)))


def _permissions(files: Files, verdict: str, tool: str) -> list[Permission]:
    found = (each for source in files for each in read_permissions(source))
    return [each for each in found if each.verdict == verdict and each.tool == tool]


def _domains(files: Files, key: str, verdict: str) -> tuple[str, ...]:
    fetching = (each.specifier for each in _permissions(files, verdict, "WebFetch"))
    return (
        *(name for name, _ in _listed(files, "sandbox", "network", key)),
        *(each.removeprefix("domain:") for each in fetching if each.startswith("domain:")),
    )


def _path(name: str, anchor: Path, home: Path) -> Path:
    name = name.removesuffix("/**")
    path = home / name[2:] if name == "~" or name.startswith("~/") else anchor / name
    return Path(os.path.normpath(path).replace("//", "/"))


def _rules(names: list[tuple[str, SettingsFile]], launch: Project, home: Path) -> list[PathRule]:
    """In these lists `/x` is absolute and `x` starts at the file's folder, unlike in a rule."""

    def specifier(name: str) -> str:
        if name.startswith("~"):
            return name.rstrip("/") if name.strip("~/") else "~/**"
        start = "//" if name.startswith("/") else "/"
        return start + ("**" if (rest := os.path.normpath(name).lstrip("/")) in ("", ".") else rest)

    denials = [Permission(source, "deny", name, "Read", specifier(name)) for name, source in names]
    return path_rules(denials, launch, home)


def _edited(rules: list[PathRule]) -> Iterator[tuple[Path, SettingsFile]]:
    """Returns the files and whole folders that `Edit` rules name. A bare `Edit` names none."""
    for rule in rules:
        name = rule.glob.removesuffix("**")
        if _WILDCARDS.isdisjoint(name):
            named = (folder + name for folder in rule.folders if folder + name != "/")
            yield from ((Path(each), rule.permission.source) for each in named)
