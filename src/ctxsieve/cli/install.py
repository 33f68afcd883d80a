"""`install` and `uninstall`."""

import argparse
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from ctxsieve.base.errors import UserError
from ctxsieve.base.project import current_project
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands
from ctxsieve.hosts.records import HOSTS

if TYPE_CHECKING:
    from ctxsieve.install.installation import Installation

Edit = Callable[["Installation", argparse.Namespace], Iterator[str]]
"""It makes the changes for one host in memory, and yields notes for the user."""


def register(commands: Commands) -> None:
    install = commands.add_parser("install", help="register the server and hooks with a host")
    install.add_argument("--replace", action="store_true", help="also unregister context-mode")
    install.set_defaults(run=_run_install)
    uninstall = commands.add_parser("uninstall", help="remove what `install` has added")
    uninstall.set_defaults(run=_run_uninstall)
    for parser, default in ((install, "on this machine"), (uninstall, "that has ctxsieve")):
        hosts = f"{', '.join(HOSTS)}; default: every one {default}"
        parser.add_argument("host", nargs="?", metavar="HOST", help=hosts)
        parser.add_argument("--project", action="store_true", help="only in this folder's project")
        parser.add_argument("--dry-run", action="store_true", help="show the diff, change nothing")


def _run_install(args: argparse.Namespace, settings: Settings) -> int:
    found = [target for target in _targets(args, settings) if args.host or target.is_host_present]
    if not found:
        raise UserError(f"found no host; name one of: {', '.join(HOSTS)}")
    return max([_apply(_install, target, args) for target in found])


def _run_uninstall(args: argparse.Namespace, settings: Settings) -> int:
    status = max([_apply(_uninstall, target, args) for target in _targets(args, settings)])
    print(f"Stored output and memory stay until you delete {settings.dir}.")
    return status


def _targets(args: argparse.Namespace, settings: Settings) -> list["Installation"]:
    from ctxsieve.install.installation import installations

    possible = installations(settings, current_project(settings), args.host)
    found = [each for each in possible if each.for_project == args.project]
    if not found:
        takers = ", ".join(host.id for host in HOSTS.values() if host.in_project)
        raise UserError(f"--project needs a project's folder and one of these hosts: {takers}")
    return found


def _install(target: "Installation", args: argparse.Namespace) -> Iterator[str]:
    from ctxsieve.install.health import shortfalls, switched_off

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


def _uninstall(target: "Installation", args: argparse.Namespace) -> Iterator[str]:
    target.uninstall()
    if target.per_project and target.changed and not target.for_project:
        yield f"to remove its file from another project, run {target.command('uninstall')} there"
    if target.has_plugin:
        yield "the plugin stays until `claude plugin uninstall ctxsieve@ctxsieve`"
    if (other := target.in_other_scope) and other.for_project:
        yield f"this project's own install stays until {other.command('uninstall')}"


def _apply(edit: Edit, target: "Installation", args: argparse.Namespace) -> int:
    """A fault in one host's files leaves them all as they were, and stops no other host."""
    try:
        notes = list(edit(target, args))
        if not args.dry_run:
            target.save()
    except (UserError, OSError) as error:
        print(f"ctxsieve: {target.host.id}: {error}", file=sys.stderr)
        return 1
    changed = target.changed
    if changed or notes or args.host or edit is _install:
        print(f"{target.host.id}:" if changed else f"{target.host.id}: nothing to change")
    for file in changed:
        print(
            file.diff() if args.dry_run else f"  {'wrote' if file.text else 'removed'} {file.path}"
        )
    for note in notes:
        print(f"  {note}")
    return 0
