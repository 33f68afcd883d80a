"""Decides whether code is confined, and by which host's settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project, as_launched
from ctxsieve.base.settings import Settings
from ctxsieve.execution.sandbox import claude
from ctxsieve.execution.sandbox.profile import Network, Profile
from ctxsieve.hosts.places import host_folder
from ctxsieve.hosts.records import HOSTS
from ctxsieve.hosts.settings import member, read_settings, strings

_CODEX_SYSTEM = Path("/etc/codex")
_CODEX_BUILT_IN = {
    ":read-only": "read-only",
    ":workspace": "workspace-write",
    ":danger-full-access": "danger-full-access",
}

Layers = list[tuple[Path, Any]]
"""These are settings files with their content. One that overrules another comes first."""


def profile_for(settings: Settings, project: Project) -> Profile | None:
    """Returns None if code runs unconfined. With no `platform` set, any host's settings count."""
    if settings.sandbox == "off":
        return None
    launch = as_launched(settings, project)
    for host, read in _READERS.items():
        if settings.platform in ("", host) and (found := read(settings, launch)):
            return found
    if settings.sandbox == "on":
        return claude.profile(settings, launch, enabled='the setting sandbox = "on"')
    return None


def _codex(settings: Settings, launch: Project) -> Profile | None:
    users = _toml(host_folder(HOSTS["codex"], settings) / "config.toml")
    folders = (launch.workdir, launch.root)
    trust = (_first(users, "projects", str(each), "trust_level") for each in folders)
    projects = _toml(*(each / ".codex/config.toml" for each in folders))
    profile = str(_first(users, "profile"))
    layers = [
        *_toml(_CODEX_SYSTEM / "managed_config.toml"),
        *(projects if projects and "trusted" in trust else []),
        *((file, member(table, "profiles", profile)) for file, table in users),
        *users,
        *_toml(_CODEX_SYSTEM / "config.toml"),
    ]
    key = "sandbox_mode" if _first(layers, "sandbox_mode") else "default_permissions"
    mode = _first(layers, key)
    if not mode or (mode := _CODEX_BUILT_IN.get(str(mode), mode)) == "danger-full-access":
        return None
    origin = next(f"{key} in {file}" for file, table in layers if member(table, key))
    if mode != "workspace-write":
        if mode != "read-only" and settings.sandbox == "auto":
            raise UserError(
                f"ctxsieve cannot follow {origin}, so it runs no code. Set its own `sandbox` to "
                '"on" for its own boundary, or to "off" for none'
            )
        return Profile(origin, writes_project=False) if mode == "read-only" else None
    names = strings(_first(layers, "sandbox_workspace_write", "writable_roots"))
    roots = (settings.home / name[2:] if name.startswith("~/") else Path(name) for name in names)
    is_open = _first(layers, "sandbox_workspace_write", "network_access") is True
    return Profile(
        origin,
        writable=tuple(filter(Path.is_absolute, roots)),
        guarded=(".git", ".agents"),
        network=Network(is_open, unix_sockets=is_open),
    )


def _gemini(settings: Settings, launch: Project) -> Profile | None:
    """Gemini's `tools.sandbox` is not read, as it confines the client and so this server too."""
    files = (host_folder(HOSTS["gemini-cli"], settings), launch.workdir / ".gemini")
    layers = [(each / "settings.json", read_settings(each / "settings.json")) for each in files]
    asking = (file for file, table in layers if member(table, "security", "toolSandboxing") is True)
    if not (file := next(asking, None)):
        return None
    # The project's file counts only in a trusted folder, which we cannot tell. So it only tightens.
    is_open = _first(layers[:1], "tools", "sandboxNetworkAccess") is True
    is_open &= _first(layers[1:], "tools", "sandboxNetworkAccess") is not False
    return Profile(f"security.toolSandboxing in {file}", network=Network(is_open))


def _cursor(settings: Settings, launch: Project) -> Profile | None:
    file = host_folder(HOSTS["cursor"], settings) / "cli-config.json"
    is_on = member(read_settings(file), "sandbox", "mode") == "enabled"
    return Profile(f"sandbox.mode in {file}") if is_on else None


_READERS: dict[str, Callable[[Settings, Project], Profile | None]] = {
    "claude-code": claude.profile,
    "codex": _codex,
    "gemini-cli": _gemini,
    "cursor": _cursor,
}


def _first(layers: Layers, *keys: str) -> Any:
    values = (member(table, *keys) for _, table in layers)
    return next((value for value in values if value is not None), None)


def _toml(*files: Path) -> Layers:
    present = filter(Path.is_file, files)
    return [(file, read_settings(file, guarding="sandbox_mode")) for file in present]
