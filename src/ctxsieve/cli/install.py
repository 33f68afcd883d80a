"""`install`, `uninstall` and `upgrade`."""

import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator

from ctxsieve.base.errors import UserError
from ctxsieve.hosts.records import HOSTS
from ctxsieve.install.health import shortfalls, switched_off
from ctxsieve.install.installation import Installation, installations
from ctxsieve.install.upgrade import refresh, upgrade_commands
from ctxsieve.store.workspace import Workspace

Edit = Callable[[Installation, Namespace], Iterator[str]]
"""It makes the changes for one host in memory, and yields notes for the user."""


def install(args: Namespace, workspace: Workspace) -> int:
    found = [t for t in _targets(args, workspace) if args.host or t.is_host_present]
    if not found:
        raise UserError(f"found no host; name one of: {', '.join(HOSTS)}")
    return max([_apply(_add_to, target, args) for target in found])


def uninstall(args: Namespace, workspace: Workspace) -> int:
    status = max([_apply(_remove_from, target, args) for target in _targets(args, workspace)])
    print(f"Stored output and memory stay until you delete {workspace.settings.dir}.")
    return status


def upgrade(args: Namespace, workspace: Workspace) -> None:
    if args.hooks_only:
        changes = refresh(workspace.settings, workspace.project, args.platform)
        print("\n".join(changes) or "No host has our hooks.")
        return
    # The hooks are refreshed by a new process, which runs the new code.
    then = [sys.executable, "-m", "ctxsieve", "upgrade", "--hooks-only"]
    then += ["--platform", args.platform] if args.platform else []
    for command in (*upgrade_commands(), then):
        print(f"$ {shlex.join(command)}", flush=True)
        if not args.dry_run and (code := subprocess.call(command)):
            raise UserError(f"the upgrade stopped: that command exited with {code}")


def _targets(args: Namespace, workspace: Workspace) -> list[Installation]:
    possible = installations(workspace.settings, workspace.project, args.host)
    found = [each for each in possible if each.for_project == args.is_local]
    if not found:
        takers = ", ".join(host.id for host in HOSTS.values() if host.in_project)
        raise UserError(f"--project needs a project's folder and one of these hosts: {takers}")
    return found


def _add_to(target: Installation, args: Namespace) -> Iterator[str]:
    if files := ", ".join(str(file.path) for file in target.incumbent_files()):
        question = f"context-mode is registered in {files}. Replace it? [y/N] "
        may_ask = sys.stdin.isatty() and not args.dry_run
        if args.replace or (may_ask and input(question).lower() in ("y", "yes")):
            target.remove_incumbent()
        else:
            yield f"context-mode is still registered in {files}; --replace removes it"
    if target.has_plugin:
        yield "the ctxsieve plugin is enabled, and brings the server and hooks itself"
        return
    if other := target.in_other_scope:
        if target.for_project:
            yield f"it is installed for all your projects; first run {other.command('uninstall')}"
            return
        yield f"this project has its own install too; run {other.command('uninstall')}"
    target.install(in_project=bool(args.host))
    yield from switched_off(target)
    yield from shortfalls(target)
    if target.per_project and not (target.for_project or target.lacks_project_files):
        yield f"it needs a file in each project: run {target.command('install')} in your others too"
    if target.changed and not args.dry_run:
        if target.for_project:
            yield "these files hold a path of this machine, so keep them out of version control"
            yield f"restart {target.host.name}, and trust this project if it asks"
        else:
            yield f"restart {target.host.name}"


def _remove_from(target: Installation, args: Namespace) -> Iterator[str]:
    target.uninstall()
    if target.per_project and target.changed and not target.for_project:
        yield f"to remove its file from another project, run {target.command('uninstall')} there"
    if target.has_plugin:
        yield "the plugin stays until `claude plugin uninstall ctxsieve@ctxsieve`"
    if (other := target.in_other_scope) and other.for_project:
        yield f"this project's own install stays until {other.command('uninstall')}"


def _apply(edit: Edit, target: Installation, args: Namespace) -> int:
    """A fault in one host's files leaves them all as they were, and stops no other host."""
    try:
        notes = list(edit(target, args))
        if not args.dry_run:
            target.save()
    except (UserError, OSError) as error:
        print(f"ctxsieve: {target.host.id}: {error}", file=sys.stderr)
        return 1
    changed = target.changed
    if changed or notes or args.host or edit is _add_to:
        print(f"{target.host.id}:" if changed else f"{target.host.id}: nothing to change")
    for file in changed:
        print(
            file.diff() if args.dry_run else f"  {'wrote' if file.text else 'removed'} {file.path}"
        )
    for note in notes:
        print(f"  {note}")
    return 0
