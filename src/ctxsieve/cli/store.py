"""`index`, `search` and `read`."""

import argparse
import json
import os
import sys
from pathlib import Path

from ctxsieve.base.project import current_project
from ctxsieve.base.settings import MIN_BUDGET, Settings
from ctxsieve.cli.options import (
    Commands,
    add_project_option,
    add_retrieval_options,
    at_least,
    open_workspace,
)


def register(commands: Commands) -> None:
    index = commands.add_parser("index", help="store a file or a folder for searching")
    index.add_argument("path", type=Path)
    index.add_argument("--source", help="label; default: the file's path, or project:FOLDER")
    index.add_argument("--max-depth", type=at_least(0), default=5)
    index.add_argument("--max-files", type=at_least(1), default=200)
    index.add_argument("--ext", "--extensions", default="", help="a comma list, such as py,md")
    index.add_argument("--include", action="append", default=[], metavar="PATTERN")
    index.add_argument("--exclude", action="append", default=[], metavar="PATTERN")
    index.add_argument("--no-gitignore", action="store_true")
    index.add_argument("--follow-symlinks", action="store_true")
    index.set_defaults(run=_index)

    search = commands.add_parser("search", help="find the passages that answer a query")
    search.add_argument("words", nargs="+")
    search.add_argument("--source", type=_label, default="", help="a label, or part of one")
    search.add_argument("--limit", type=at_least(1), help="default: as many passages as fit")
    search.add_argument("--type", choices=("code", "prose"))
    search.add_argument("--timeline", action="store_true", help="oldest first")
    search.add_argument("--max-bytes", type=at_least(MIN_BUDGET))
    search.add_argument("--json", action="store_true")
    search.add_argument("--explain", action="store_true", help="show each retriever's rank")
    search.set_defaults(run=_search)

    read = commands.add_parser("read", help="print stored lines, or list the sources")
    read.add_argument("source", nargs="?", type=_label)
    read.add_argument("start", nargs="?", type=at_least(1), default=1)
    read.add_argument("end", nargs="?", type=at_least(1))
    read.set_defaults(run=_read)

    for parser in (index, search, read):
        add_project_option(parser)
    for parser in (index, search):
        add_retrieval_options(parser)


def _label(argument: str) -> str:
    """Bytes that are not text, as a stored label spells them."""
    return argument.encode("utf-8", "backslashreplace").decode()


def _index(args: argparse.Namespace, settings: Settings) -> int:
    from tqdm import tqdm

    from ctxsieve.store.files import index_path
    from ctxsieve.store.retention import tidy
    from ctxsieve.store.walk import Selection

    path = Path(os.path.abspath(args.path))
    # A path outside the current project is a project of its own.
    if (
        not args.project
        and path.exists()
        and not path.resolve().is_relative_to(current_project(settings).root)
    ):
        args.project = path if path.is_dir() else path.parent
    selection = Selection(
        args.include,
        args.exclude,
        [args.ext],
        args.max_depth,
        args.max_files,
        not args.no_gitignore,
        args.follow_symlinks,
    )
    label = args.source or (f"project:{path.name}" if path.is_dir() else None)
    workspace = open_workspace(args, settings)
    with tqdm(unit="file", delay=1, leave=False, disable=None) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        print(index_path(workspace, path, label, selection, advance).report)
    if args.project:
        print(f"Search it with --project {workspace.project.root}")
    if workspace.model_note:
        print(workspace.model_note, file=sys.stderr)
    tidy(workspace.index, settings)
    return 0


def _search(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store.answers import answer, find
    from ctxsieve.store.workspace import Scope
    from ctxsieve_retrieval import select

    workspace, query = open_workspace(args, settings), " ".join(args.words)
    scope = Scope(args.source, (), args.type, args.timeline)
    budget = args.max_bytes or max(settings.search_bytes, 500 * (args.limit or 0))
    if not (args.json or args.explain):
        print(answer(workspace, query, scope, budget=budget, limit=args.limit))
        return 0

    result, notes = find(workspace, query, scope)
    passages = select(result.hits, budget, args.limit)
    if args.json:
        hits = [
            {
                "label": hit.source.label,
                "first_line": first,
                "last_line": last,
                "title": hit.chunk.title,
            }
            | {"header": hit.chunk.header, "text": text, "score": hit.score, "ranks": hit.ranks}
            for hit, first, last, _, text in passages
        ]
        found = {
            "hits": hits,
            "corrected": result.corrected,
            "missing": result.missing,
            "notes": notes,
        }
        print(json.dumps(found, ensure_ascii=False, indent=2))
        return 0
    print(*notes, *result.notes, sep="\n")
    for hit, first, last, title, text in passages:
        ranks = ", ".join(f"{name} #{rank}" for name, rank in hit.ranks.items())
        print(f"[{hit.source.label}:{first}-{last}] {title}\n({hit.score:.3f}: {ranks})\n{text}\n")
    return 0


def _read(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store import answers

    workspace = open_workspace(args, settings._replace(retrieval="bm25"))
    if args.source:
        print(answers.read(workspace, args.source, args.start, args.end, 0, sys.maxsize // 2))
    else:
        print(answers.listing(workspace, sys.maxsize))
    return 0
