"""`doctor`, `stats`, `insight`, `purge` and `upgrade`."""

import argparse
import sys
from pathlib import Path

from ctxsieve.base.errors import UserError
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import Commands, add_project_option, add_retrieval_options, open_workspace


def register(commands: Commands) -> None:
    doctor = commands.add_parser("doctor", help="check the installation")
    add_retrieval_options(doctor)
    doctor.set_defaults(run=_doctor)

    insight = commands.add_parser("insight", help="open a local page of usage, digests and memory")
    insight.add_argument("--out", type=Path, help="write the page here, and do not open it")
    insight.set_defaults(run=_insight)

    upgrade = commands.add_parser("upgrade", help="reinstall from where this copy came from")
    upgrade.add_argument("--platform", help="refresh only this host's hooks")
    upgrade.add_argument("--dry-run", action="store_true", help="only print the commands")
    upgrade.add_argument("--hooks-only", action="store_true", help="only refresh the hooks")
    upgrade.set_defaults(run=_upgrade)

    stats = commands.add_parser("stats", help="estimate the tokens saved or lost")
    stats.set_defaults(run=_stats)

    purge = commands.add_parser("purge", help="erase what this project has stored")
    only = purge.add_mutually_exclusive_group()
    only.add_argument("--session", help="erase only this session's share")
    only.add_argument("--source", help="erase only this source, indexed folder or file")
    purge.add_argument("--yes", action="store_true", help="do not ask")
    purge.set_defaults(run=_purge)

    for parser in (doctor, insight, stats, purge):
        add_project_option(parser)


def _doctor(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.reports.doctor import FAIL, examine

    findings = examine(settings, open_workspace(args, settings).project)
    print(*findings, sep="\n")
    return any(finding.level == FAIL for finding in findings)


def _insight(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.reports.insight import open_page, write_page

    workspace = open_workspace(args, settings._replace(retrieval="bm25"))
    page = write_page(workspace, args.out)
    print(page.absolute().as_uri())
    if not args.out:
        open_page(workspace, page)
    return 0


def _upgrade(args: argparse.Namespace, settings: Settings) -> int:
    import shlex
    import subprocess

    from ctxsieve.install import refresh
    from ctxsieve.install.upgrade import upgrade_commands

    if args.hooks_only:
        project = open_workspace(args, settings).project
        print("\n".join(refresh(settings, project, args.platform)) or "No host has our hooks.")
        return 0
    # The hooks are refreshed by a new process, which runs the new code.
    then = [sys.executable, "-m", "ctxsieve", "upgrade", "--hooks-only"]
    then += ["--platform", args.platform] if args.platform else []
    for command in (*upgrade_commands(), then):
        print(f"$ {shlex.join(command)}", flush=True)
        if not args.dry_run and (code := subprocess.call(command)):
            raise UserError(f"the upgrade stopped: that command exited with {code}")
    return 0


def _stats(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.reports.stats import report

    print(report(open_workspace(args, settings).project))
    return 0


def _purge(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store.purge import forget, purge

    workspace = open_workspace(args, settings._replace(retrieval="bm25"))
    what = args.source or f"what is stored for {args.session or workspace.project.root}"
    question = f"Erase {what}? [y/N] "
    if not (args.yes or (sys.stdin.isatty() and input(question).lower() in ("y", "yes"))):
        raise UserError("nothing was erased; confirm, or pass --yes")
    is_one = args.source is not None
    print(forget(workspace, args.source) if is_one else purge(workspace, args.session))
    return 0
