"""`doctor`, `insight`, `purge` and `model pull`."""

import sys
from argparse import Namespace

from ctxsieve.base.errors import UserError
from ctxsieve.reports.doctor import FAIL, examine
from ctxsieve.reports.insight import open_page, write_page
from ctxsieve.store import models
from ctxsieve.store import purge as purging
from ctxsieve.store.workspace import Workspace
from ctxsieve_retrieval.models.bridge import as_static


def doctor(args: Namespace, workspace: Workspace) -> int:
    findings = examine(workspace.settings, workspace.project)
    print(*findings, sep="\n")
    return int(any(finding.level == FAIL for finding in findings))


def insight(args: Namespace, workspace: Workspace) -> None:
    workspace.settings = workspace.settings._replace(retrieval="bm25")
    page = write_page(workspace, args.out)
    print(page.absolute().as_uri())
    if not args.out:
        open_page(workspace, page)


def purge(args: Namespace, workspace: Workspace) -> None:
    what = args.source or f"what is stored for {args.session or workspace.project.root}"
    question = f"Erase {what}? [y/N] "
    if not (args.yes or (sys.stdin.isatty() and input(question).lower() in ("y", "yes"))):
        raise UserError("nothing was erased; confirm, or pass --yes")
    if args.source is None:
        print(purging.purge(workspace, args.session))
    else:
        print(purging.forget(workspace, args.source))


def model(args: Namespace, workspace: Workspace) -> None:
    settings = workspace.settings._replace(retrieval="hybrid")
    models.pull(settings, show_progress=True)
    embedder, encoder, _ = models.load(settings)
    if embedder and encoder:
        # This fits the map between the two, for which the first question would otherwise wait.
        as_static("trial", encoder, embedder)
    print(f"Ready: {models.describe(settings)}")
