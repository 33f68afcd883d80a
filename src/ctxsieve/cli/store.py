"""`index` and `search`."""

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.base.project import current_project
from ctxsieve.base.settings import Settings
from ctxsieve.cli.options import (
    Commands,
    add_project_option,
    add_retrieval_options,
    at_least,
    label,
    open_workspace,
    start_loading_models,
)
from ctxsieve.text.budget import size

if TYPE_CHECKING:
    from ctxsieve_retrieval import Result, SearchReply

_BYTES_PER_PASSAGE = 500  # A large --limit raises the default budget.
_INDEX_FLAGS = {
    "include": "--include",
    "maxDepth": "--max-depth",
    "maxFiles": "--max-files",
    "respectGitignore": "--no-gitignore",
    "followSymlinks": "--follow-symlinks",
}


def register(commands: Commands) -> None:
    index = commands.add_parser("index", help="store a file or a folder for searching")
    index.add_argument("path", type=Path)
    index.add_argument("--source", help="label; default: the file's path, or project:FOLDER")
    index.add_argument("--max-depth", type=at_least(0))
    index.add_argument("--max-files", type=at_least(1))
    index.add_argument("--extensions", "--ext", action="append", default=[], help="such as py,md")
    index.add_argument("--include", action="append", default=[], metavar="PATTERN")
    index.add_argument("--exclude", action="append", default=[], metavar="PATTERN")
    index.add_argument("--no-gitignore", dest="respect_gitignore", action="store_false")
    index.add_argument("--follow-symlinks", action="store_true")
    index.set_defaults(run=_index)

    search = commands.add_parser("search", help="find the passages that answer a query")
    search.add_argument("words", nargs="+")
    search.add_argument("--path", help="a file or folder, which is indexed as needed")
    search.add_argument("--source", type=label, default="", help="a label, or part of one")
    search.add_argument("--limit", type=at_least(1), help="default: as many passages as fit")
    search.add_argument("--type", choices=("code", "prose"))
    search.add_argument("--timeline", action="store_true", help="oldest first")
    search.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    search.add_argument("--json", action="store_true")
    search.add_argument("--explain", action="store_true", help="show each feature's share")
    search.set_defaults(run=_search)

    for parser in (index, search):
        add_project_option(parser)
        add_retrieval_options(parser)


def _index(args: argparse.Namespace, settings: Settings) -> int:
    start_loading_models(settings)
    from ctxsieve.store.files.indexing import index_path
    from ctxsieve.store.files.report import report
    from ctxsieve.store.files.walk import Selection

    path = Path(os.path.abspath(args.path))
    # A path outside the current project is a project of its own.
    if not args.project and path.exists() and not current_project(settings).holds(path.resolve()):
        args.project = path if path.is_dir() else path.parent
    label = args.source or (f"project:{path.name}" if path.is_dir() else None)
    workspace = open_workspace(args, settings)
    with _progress_bar(path.is_dir() and sys.stderr.isatty()) as advance:
        print(report(index_path(workspace, path, label, Selection.of(args), advance), _flags))
    if args.project:
        print(f"Search it with --project {workspace.project.root}")
    if workspace.shared.model_note:
        print(workspace.shared.model_note, file=sys.stderr)
    workspace.rest()
    return 0


@contextmanager
def _progress_bar(is_wanted: bool) -> Iterator[Callable[[int, int], object] | None]:
    if not is_wanted:
        yield None
        return
    from tqdm import tqdm

    with tqdm(unit="file", delay=1, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def _search(args: argparse.Namespace, settings: Settings) -> int:
    start_loading_models(settings)
    from ctxsieve.store import answers
    from ctxsieve.store.workspace import Scope
    from ctxsieve_retrieval import compose

    workspace, query = open_workspace(args, settings), " ".join(args.words)
    path = os.path.abspath(args.path) if args.path else ""
    scope = Scope(args.source, (), args.type, args.timeline, path)
    with _progress_bar(bool(path) and sys.stderr.isatty()) as advance:
        scope, notes = answers.prepare(workspace, scope, query, advance, is_confined=False)
    budget = args.max_bytes or max(settings.search_bytes, _BYTES_PER_PASSAGE * (args.limit or 0))
    if args.json or args.explain:
        result = answers.find(workspace, query, scope, notes)
        print((_as_json if args.json else _explained)(result, compose(result, budget, args.limit)))
    else:
        page = answers.reply(workspace, query, scope, notes, budget, args.limit)
        print(page.text)
        if not sys.stdout.isatty():  # What a person reads costs the agent nothing.
            workspace.record("ctxsieve search", size(page.text), answers.followed_up(page))
    workspace.rest()
    return 0


def _explained(result: "Result", reply: "SearchReply") -> str:
    """Write the reply, and then why each hit in it ranks where it does."""
    lines = [reply.text, "", f"Probability that nothing answers: {result.no_answer:.2f}"]
    for hit in {passage.hit.id: passage.hit for passage in reply.passages}.values():
        place = f"[{hit.source.label}:{hit.chunk.first_line}-{hit.chunk.last_line}]"
        ranks = ", ".join(f"{name} #{rank}" for name, rank in hit.ranks.items())
        shares = ", ".join(f"{name} {n:+.2f}" for name, n in hit.shares.items() if round(n, 2))
        lines += [f"{place} probability {hit.score:.3f}; {ranks}", f"  log-odds: {shares}"]
    return "\n".join(lines)


def _as_json(result: "Result", reply: "SearchReply") -> str:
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
