"""Registers ctxsieve with hosts, and takes it out again."""

from collections.abc import Iterator

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install.health import Health, check
from ctxsieve.install.site import Site, has_project_scope


def sites(
    settings: Settings, project: Project, host: str | None = None, *, for_project: bool = False
) -> list[Site]:
    """The named host, or else every host. Each must be saved before the next is looked at."""
    if host and host not in HOSTS:
        raise UserError(f"unknown host {host!r}; known: {', '.join(HOSTS)}")
    return [
        Site(record, settings, project, for_project=for_project)
        for record in ([HOSTS[host]] if host else HOSTS.values())
        if not for_project or has_project_scope(record, settings, project)
    ]


def check_hosts(settings: Settings, project: Project) -> list[Health]:
    """The health of each host that we are installed in, for the user or for this project."""
    checks = []
    for site in _in_both_scopes(settings, project):
        try:
            if site.is_installed or (site.has_plugin and not site.for_project):
                checks.append(check(site))
        except (UserError, OSError) as error:
            checks.append(Health(site.host.id, False, str(error)))
    return checks


def refresh(settings: Settings, project: Project, host: str | None = None) -> list[str]:
    """Rewrite our registration wherever there is one. Gives a line for each such host."""
    lines = []
    for site in _in_both_scopes(settings, project, host):
        try:
            if site.is_installed:
                site.install()
                site.draft.save()
                lines.append(f"{site.host.id}: {'refreshed' if site.draft.changed else 'current'}")
        except (UserError, OSError) as error:
            lines.append(f"{site.host.id}: {error}")
    return lines


def _in_both_scopes(
    settings: Settings, project: Project, host: str | None = None
) -> Iterator[Site]:
    for for_project in (False, True):
        yield from sites(settings, project, host, for_project=for_project)
