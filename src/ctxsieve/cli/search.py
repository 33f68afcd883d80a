"""`index` and `search`."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ctxsieve.base.project import project_at
from ctxsieve.store import answers
from ctxsieve.store.files.indexing import index_path
from ctxsieve.store.files.report import report
from ctxsieve.store.files.walk import Selection
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text.budget import size
from ctxsieve_retrieval import Result, SearchReply, compose

_BYTES_PER_PASSAGE = 500  # A large --limit raises the default budget.
_INDEX_FLAGS = {
    "include": "--include",
    "maxDepth": "--max-depth",
    "maxFiles": "--max-files",
    "respectGitignore": "--no-gitignore",
    "followSymlinks": "--follow-symlinks",
}


def index(args: Namespace, workspace: Workspace) -> None:
    path, project = Path(os.path.abspath(args.path)), workspace.project
    is_outside = not args.project and path.exists() and not project.holds(path.resolve())
    if is_outside:  # Such a path is a project of its own.
        project = project_at(workspace.settings, path if path.is_dir() else path.parent)
        workspace = Workspace(workspace.settings, project)
    label = args.source or (f"project:{path.name}" if path.is_dir() else None)
    with _progress_bar(workspace):
        print(report(index_path(workspace, path, label, Selection.of(args)), _flags))
    if args.project or is_outside:
        print(f"Search it with --project {project.root}")
    if workspace.shared.model_note:
        print(workspace.shared.model_note, file=sys.stderr)
    workspace.rest()


@contextmanager
def _progress_bar(workspace: Workspace) -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    from tqdm import tqdm  # It is slow to import, and an agent has no terminal.

    with tqdm(unit="file", delay=1, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        workspace.progress = advance
        yield


def search(args: Namespace, workspace: Workspace) -> None:
    settings, query = workspace.settings, " ".join(args.words)
    path = os.path.abspath(args.path) if args.path else ""
    scope = Scope(args.source, (), args.type, args.timeline, path)
    with _progress_bar(workspace):
        scope, notes = answers.prepare(workspace, scope, query, is_confined=False)
    budget = args.max_bytes or max(settings.search_bytes, _BYTES_PER_PASSAGE * (args.limit or 0))
    if args.json or args.explain:
        result = answers.find(workspace, query, scope, notes)
        print((_as_json if args.json else _explained)(result, compose(result, budget, args.limit)))
    else:
        page = answers.reply(workspace, query, scope, notes, budget, args.limit)
        print(page.text)
        if not (sys.stdout.isatty() or sys.stderr.isatty()):  # A person's reading costs nothing.
            workspace.record("ctxsieve search", size(page.text), answers.followed_up(page))
    workspace.rest()


def _explained(result: Result, reply: SearchReply) -> str:
    """Write the reply, and then why each hit in it ranks where it does."""
    lines = [reply.text, "", f"Probability that nothing answers: {result.no_answer:.2f}"]
    for hit in {passage.hit.id: passage.hit for passage in reply.passages}.values():
        place = f"[{hit.source.label}:{hit.chunk.first_line}-{hit.chunk.last_line}]"
        ranks = ", ".join(f"{name} #{rank}" for name, rank in hit.ranks.items())
        shares = ", ".join(f"{name} {n:+.2f}" for name, n in hit.shares.items() if round(n, 2))
        lines += [f"{place} probability {hit.probability:.3f}; {ranks}", f"  log-odds: {shares}"]
    return "\n".join(lines)


def _as_json(result: Result, reply: SearchReply) -> str:
    hits = [
        {
            "label": passage.hit.source.label,
            "first_line": passage.first_line,
            "last_line": passage.last_line,
            "title": passage.hit.chunk.title,
            "header": passage.hit.chunk.header,
            "text": passage.text,
            "score": passage.hit.score,
            "ranks": passage.hit.ranks,
            "shares": passage.hit.shares,
            "newer_run": passage.hit.newer_run,
        }
        for passage in reply.passages
    ]
    found = {"hits": hits, "corrected": result.corrected, "missing": result.missing}
    notes = {"weak": result.is_weak, "notes": result.remarks}
    return json.dumps(found | notes, ensure_ascii=False, indent=2)


def _flags(**parameters: object) -> str:
    return " ".join(_INDEX_FLAGS[name] for name in parameters)
