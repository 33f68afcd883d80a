"""Registers ctxsieve with hosts, and takes it out again."""

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import Project
from ctxsieve.base.settings import Settings
from ctxsieve.install.health import Health, check
from ctxsieve.install.installation import installations


def check_hosts(settings: Settings, project: Project) -> list[Health]:
    """Check each host that we are installed in, for the user or for this project."""
    checks = []
    for each in installations(settings, project):
        try:
            if each.is_installed or (each.has_plugin and not each.for_project):
                checks.append(check(each))
        except (UserError, OSError) as error:
            checks.append(Health(each.host.id, False, str(error)))
    return checks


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
