"""Upgrades this copy from wherever it came, and then its registrations.

ctxsieve is on no public index, where its bare name could be a stranger's package.
"""

import json
import sys
from importlib.metadata import Distribution, distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.install.installation import installations


def upgrade_commands(
    installed: Distribution | None = None, prefix: Path = Path(sys.prefix)
) -> list[list[str]]:
    installed = installed or distribution("ctxsieve")
    target = _origin(installed)
    if (prefix / "uv-receipt.toml").exists():
        return [["uv", "tool", "install", "--force", "--reinstall-package", "ctxsieve", *target]]
    if (prefix / "pipx_metadata.json").exists():
        return [["pipx", "install", "--force", *target]]
    if (installed.read_text("INSTALLER") or "").strip() == "uv":
        uv = ["uv", "pip", "install", "--python", sys.executable]
        return [[*uv, "--reinstall-package", "ctxsieve", *target]]
    # pip keeps a copy whose version number is unchanged, so force ours, then add what it needs.
    pip = [sys.executable, "-m", "pip", "install"]
    return [[*pip, "--force-reinstall", "--no-deps", *target], [*pip, *target]]


def refresh(settings: Settings, project: Project, host: str | None = None) -> list[str]:
    """Rewrite our registration wherever there is one, and give a line for each such host."""
    lines = []
    for each in installations(settings, project, host):
        try:
            if each.is_installed:
                each.install()
                each.save()
                lines.append(f"{each.host.id}: {'refreshed' if each.changed else 'current'}")
        except (UserError, OSError) as error:
            lines.append(f"{each.host.id}: {error}")
    return lines


def _origin(installed: Distribution) -> list[str]:
    """Give the installer's arguments for the origin, which it has recorded as PEP 610 says."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        raise UserError("this copy has no record of its origin; reinstall it from a URL or path")
    url = origin["url"]
    if vcs := origin.get("vcs_info"):
        revision = f"@{vcs['requested_revision']}" if "requested_revision" in vcs else ""
        return [f"{vcs['vcs']}+{url}{revision}"]
    if urlsplit(url).scheme != "file":
        return [url]
    path = Path(url2pathname(urlsplit(url).path))
    if not path.exists():
        raise UserError(f"this copy came from {path}, which is gone; reinstall it from elsewhere")
    return ["--editable", str(path)] if origin.get("dir_info", {}).get("editable") else [str(path)]
