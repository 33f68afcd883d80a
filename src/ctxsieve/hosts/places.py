"""Where a host's files are on this machine."""

import sys
from pathlib import Path

from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.host import Host


def host_folder(host: Host, settings: Settings) -> Path:
    return _moved(host, settings) or _expanded(host.folder, settings)


def locate(name: str, host: Host, settings: Settings, project: Project) -> Path:
    """Find a file that the host's record names."""
    if name.startswith("./"):
        path = project.root / name
    elif moved := _moved(host, settings):  # The host's files in the home folder move too.
        path = moved / name.removeprefix("~/")
    else:
        path = project.root / host_folder(host, settings) / _expanded(name, settings)
    commented = path.with_suffix(".jsonc")
    return commented if path.suffix == ".json" and commented.exists() else path


def _moved(host: Host, settings: Settings) -> Path | None:
    variable, _, below = host.variable.partition("/")
    return Path(folder, below) if (folder := settings.environ.get(variable)) else None


def _expanded(name: str, settings: Settings) -> Path:
    config = apps = Path(settings.environ.get("XDG_CONFIG_HOME") or settings.home / ".config")
    if sys.platform == "darwin":
        apps = settings.home / "Library/Application Support"
    elif sys.platform == "win32":
        apps = Path(settings.environ.get("APPDATA") or apps)
        if name.startswith("{config}/zed"):
            config = apps
        elif name.startswith("{config}/github-copilot"):
            config = apps.with_name("Local")
    start, _, rest = name.partition("/")
    base = {"~": settings.home, "{config}": config, "{apps}": apps}.get(start)
    return base / rest if base else Path(name)
