"""`index`, `search` and `read`."""

import argparse
import json
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ctxsieve.base.project import current_project
from ctxsieve.base.settings import MIN_BUDGET, Settings
from ctxsieve.cli.options import (
    Commands,
    add_project_option,
    add_retrieval_options,
    at_least,
    open_workspace,
    start_loading_models,
)
from ctxsieve.text.budget import size

if TYPE_CHECKING:
    from ctxsieve.store.workspace import Workspace
    from ctxsieve_retrieval import Passage, Result

_NO_LIMIT = sys.maxsize // 2
_POLL_SECONDS = 0.2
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

    read = commands.add_parser(
        "read",
        help="print stored lines or those that match, or list the sources",
        epilog="Examples: read LABEL 120 160; read LABEL -40; read LABEL --grep 'ERROR|WARN' -C 3",
    )
    read.add_argument("source", nargs="?", type=_label, default="", help="a label, or part of one")
    read.add_argument("start", nargs="?", type=int, help="a negative one counts from the end")
    read.add_argument("end", nargs="?", type=int, help="default: the last line")
    read.add_argument("--grep", default="", metavar="REGEX", help="without a source, in all")
    read.add_argument("-C", "--context", type=at_least(0), default=0, metavar="LINES")
    read.add_argument("--offset", type=at_least(0), default=0, help="bytes, within a long line")
    read.add_argument("--max-bytes", type=at_least(MIN_BUDGET), help="default: 8000 without START")
    read.add_argument("--wait-for", default="", metavar="REGEX", help="from a background job")
    read.add_argument("--timeout", type=at_least(0), metavar="MS", help="for that, or for its end")
    read.set_defaults(run=_read)

    for parser in (index, search, read):
        add_project_option(parser)
    for parser in (index, search):
        add_retrieval_options(parser)


def _label(argument: str) -> str:
    """Bytes that are not text, as a stored label spells them."""
    return argument.encode("utf-8", "backslashreplace").decode()


def _index(args: argparse.Namespace, settings: Settings) -> int:
    start_loading_models(settings)
    from ctxsieve.store import retention
    from ctxsieve.store.files.indexing import index_path
    from ctxsieve.store.files.report import report
    from ctxsieve.store.files.walk import Selection

    path = Path(os.path.abspath(args.path))
    # A path outside the current project is a project of its own.
    if not args.project and path.exists() and not current_project(settings).holds(path.resolve()):
        args.project = path if path.is_dir() else path.parent
    selection = Selection(
        tuple(args.include),
        tuple(args.exclude),
        (args.ext,),
        args.max_depth,
        args.max_files,
        not args.no_gitignore,
        args.follow_symlinks,
    )
    label = args.source or (f"project:{path.name}" if path.is_dir() else None)
    workspace = open_workspace(args, settings)
    with _progress_bar(path.is_dir() and sys.stderr.isatty()) as advance:
        print(report(index_path(workspace, path, label, selection, advance), _flags))
    if args.project:
        print(f"Search it with --project {workspace.project.root}")
    if workspace.model_note:
        print(workspace.model_note, file=sys.stderr)
    retention.keep_limits(settings, workspace.project, workspace.catalog)
    workspace.rest()
    return 0


@contextmanager
def _progress_bar(is_wanted: bool) -> Iterator[Callable[[int, int], object]]:
    if not is_wanted:
        yield lambda done, total: None
        return
    from tqdm import tqdm

    with tqdm(unit="file", delay=1, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield advance


def _search(args: argparse.Namespace, settings: Settings) -> int:
    start_loading_models(settings)
    from ctxsieve.store.answers import answer, find
    from ctxsieve.store.workspace import Scope

    workspace, query = open_workspace(args, settings), " ".join(args.words)
    scope = Scope(args.source, (), args.type, args.timeline)
    budget = args.max_bytes or max(settings.search_bytes, 500 * (args.limit or 0))
    if args.json or args.explain:
        _print_ranks(args, *find(workspace, query, scope), budget)
    else:
        print(reply := answer(workspace, query, scope, budget=budget, limit=args.limit))
        _account(workspace, "ctxsieve search", reply, args.source)
    workspace.rest()
    return 0


def _print_ranks(args: argparse.Namespace, result: "Result", notes: list[str], budget: int) -> None:
    from ctxsieve_retrieval import select

    passages = select(result.hits, budget, args.limit)
    if args.json:
        found = {
            "hits": [_as_data(passage) for passage in passages],
            "corrected": result.corrected,
            "missing": result.missing,
            "weak": result.is_weak,
            "notes": notes,
        }
        print(json.dumps(found, ensure_ascii=False, indent=2))
        return
    print(*notes, *result.notes, sep="\n")
    for passage in passages:
        hit = passage.hit
        ranks = ", ".join(f"{name} #{rank}" for name, rank in hit.ranks.items())
        print(f"[{hit.source.label}:{passage.first_line}-{passage.last_line}] {passage.title}")
        print(f"({hit.score:.3f}: {ranks})\n{passage.text}\n")


def _as_data(passage: "Passage") -> dict[str, object]:
    hit = passage.hit
    return {
        "label": hit.source.label,
        "first_line": passage.first_line,
        "last_line": passage.last_line,
        "title": hit.chunk.title,
        "header": hit.chunk.header,
        "text": passage.text,
        "score": hit.score,
        "ranks": hit.ranks,
        "newer_run": hit.newer_run,
    }


def _account(workspace: "Workspace", tool: str, reply: str, source: str) -> None:
    from ctxsieve.store import ledger

    ledger.record(
        workspace.project.ledger, workspace.session, tool, returned=size(reply), source=source
    )


def _read(args: argparse.Namespace, settings: Settings) -> int:
    from ctxsieve.store.reading import lookup

    workspace = open_workspace(args, settings)
    question = lookup.Question._make(getattr(args, name) for name in lookup.Question._fields)
    asker = lookup.Asker(partial(_read_command, args), _NO_LIMIT)
    deadline = time.monotonic() + question.seconds_to_wait
    while time.monotonic() < deadline and lookup.still_awaited(workspace, question, asker):
        time.sleep(_POLL_SECONDS)
    answer = lookup.answer(workspace, question, asker)
    print(reply := str(answer), flush=True)
    # A filter on the output would swallow the only sign that it is incomplete.
    if answer.notes and not os.path.sameopenfile(1, 2):
        print(answer._replace(text=""), file=sys.stderr)
    _account(workspace, "ctxsieve read", reply, answer.label)
    return 0


def _read_command(args: argparse.Namespace, **parameters: object) -> str:
    """The command that was given, with other lines."""
    words = ["ctxsieve", "read", args.source]
    words += [str(parameters.pop(name)) for name in ("start", "end") if name in parameters]
    parameters |= {"grep": args.grep, "context": args.context, "project": args.project}
    words += [f"--{name}={value}" for name, value in parameters.items() if value]
    return f"`{shlex.join(words)}`"


def _flags(**parameters: object) -> str:
    return " ".join(_INDEX_FLAGS[name] for name in parameters)
