"""Registers ctxsieve with hosts, and takes it out again."""

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install.health import check
from ctxsieve.install.site import Site


def sites(settings: Settings, project: Project, host: str | None = None) -> list[Site]:
    """The named host, or else every host. Each must be saved before the next is looked at."""
    if host and host not in HOSTS:
        raise UserError(f"unknown host {host!r}; known: {', '.join(HOSTS)}")
    return [Site(HOSTS[id], settings, project) for id in ([host] if host else HOSTS)]


def check_hosts(settings: Settings, project: Project) -> list[tuple[str, bool, str]]:
    """For each host that we are installed in: its id, whether all is well, and the fix if not."""
    checks = []
    for site in sites(settings, project):
        try:
            if site.is_installed or site.has_plugin:
                checks.append((site.host.id, *check(site)))
        except (UserError, OSError) as error:
            checks.append((site.host.id, False, str(error)))
    return checks


def refresh(settings: Settings, project: Project, host: str | None = None) -> list[str]:
    """Rewrite our registration wherever there is one. Gives a line for each such host."""
    lines = []
    for site in sites(settings, project, host):
        try:
            if site.is_installed:
                site.install()
                site.draft.save()
                lines.append(f"{site.host.id}: {'refreshed' if site.draft.changed else 'current'}")
        except (UserError, OSError) as error:
            lines.append(f"{site.host.id}: {error}")
    return lines
