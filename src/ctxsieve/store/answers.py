"""Answers questions from a store: searches, and reads by line range."""

import os
import re
import time
from collections.abc import Callable
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path

from ctxsieve import memory
from ctxsieve.base.errors import UserError
from ctxsieve.base.private import append_record
from ctxsieve.base.project import project_at
from ctxsieve.base.settings import MIN_BUDGET
from ctxsieve.store.upkeep import MEMORY_PREFIX, catch_up, stored_source
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text import plain
from ctxsieve.text.budget import clip
from ctxsieve_retrieval import Filter, Index, Page, Passage, Result, Source, StoreError, compose

_ALL_MEMORY = "session-events"
_EVENT_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_MAX_LISTED = 100
_MAX_SEARCH_LOG = 1 << 20


def find(
    workspace: Workspace, query: str, scope: Scope, caught_up: bool = False
) -> tuple[Result, list[str]]:
    """The hits, and notes on the state of the store."""
    notes = [] if caught_up else catch_up(workspace, scope.source, *scope.labels)
    index = workspace.index
    source = scope.source
    try:
        result = index.search(query, _filter(index, scope))
    except ValueError as error:
        raise UserError(str(error)) from error
    if not result.hits:
        labels = [stored.label for stored in index.sources()]
        if not labels:
            notes.append("Nothing is stored for this project yet.")
        elif not any(source.lower() in label.lower() for label in labels):
            notes.append(f"No source matches {source!r}. The newest: {', '.join(labels[-3:])}")
    _log_search(workspace, query, result)
    return result, notes


def _filter(index: Index, scope: Scope) -> Filter:
    """`source` may also name memory: all of it, or a category that is stored under another."""
    wanted = Filter(scope.source, scope.labels, scope.content_type)
    categories = memory.answering(scope.source)
    if (len(categories) == 1 and scope.source != _ALL_MEMORY) or index.source(scope.source):
        return wanted
    starts = [f"{category}:" for category in categories] if len(categories) > 1 else [""]
    prefixes = tuple(MEMORY_PREFIX + start for start in starts)
    labels = (source.label for source in index.sources())
    found = tuple(label for label in labels if label.startswith(prefixes) or scope.source in label)
    return wanted._replace(source="", labels=found) if found else wanted


def answer(
    workspace: Workspace,
    query: str,
    scope: Scope = Scope(),
    *,
    budget: int | None = None,
    limit: int | None = None,
    caught_up: bool = False,
) -> str:
    return ask(workspace, query, scope, budget=budget, limit=limit, caught_up=caught_up).text


def ask(
    workspace: Workspace,
    query: str,
    scope: Scope = Scope(),
    *,
    budget: int | None = None,
    limit: int | None = None,
    caught_up: bool = False,
) -> Page:
    """The reply to one query, in at most `budget` bytes, and the passages that it shows."""
    budget = budget or workspace.settings.search_bytes
    result, notes = find(workspace, query, scope, caught_up)
    lead = clip("\n".join(notes), budget // 2) + "\n" if notes else ""
    room = budget - len(lead.encode())
    page = compose(result, room, limit, _order(scope))
    return page._replace(text=lead + page.text)


def across_projects(
    home: Workspace, which: str, query: str, scope: Scope, budget: int, limit: int | None
) -> str:
    """Search another project's store, or with `global` every project's, one after the other."""
    if which == "global":
        plates = (home.settings.dir / "projects").glob(f"*/{home.project.nameplate.name}")
        roots = sorted({home.project.root, *(Path(os.fsdecode(p.read_bytes())) for p in plates)})
    elif Path(which).is_absolute():
        roots = [Path(which)]
    else:
        raise UserError(f"project must be 'global' or an absolute path, not {which!r}")
    results, notes = {}, []
    for project in (project_at(home.settings, root) for root in roots):
        if project.folder.exists():
            other = Workspace(home.settings._replace(retrieval="bm25"), project)
            try:
                with closing(other.index):
                    other.index.models = home.index.models
                    results[project.root] = find(other, query, scope)[0]
            except StoreError as error:
                notes.append(f"Not searched: {error}")
    near = {root: found for root, found in results.items() if found.hits}
    exact = {root: found for root, found in near.items() if not found.missing}
    best = sorted((exact or near).items(), key=lambda pair: -max(pair[1].hits[0].focus.scores))
    shown = best[: max(1, budget // MIN_BUDGET)]
    if len(shown) < len(best):
        notes.insert(0, f"The best {len(shown)} of {len(best)} projects:")
    replies = [clip("\n".join(notes), budget // 2)] if notes else []
    share = (budget - len("".join(replies).encode())) // (len(shown) or 1)
    for root, found in shown:
        room = max(1, share - len(os.fsencode(root)) - 4)
        replies.append(f"# {root}\n{compose(found, room, limit, _order(scope)).text}")
    return "\n".join(replies) or ("No match." if results else f"Nothing is stored for {which}.")


def _order(scope: Scope) -> Callable[[list[Passage]], list[Passage]]:
    return _by_time if scope.timeline else list


def _by_time(passages: list[Passage]) -> list[Passage]:
    def dated(passage: Passage) -> tuple[float, Passage]:
        source = passage.hit.source
        if source.label.startswith(MEMORY_PREFIX) and (event := _EVENT_TIME.match(passage.text)):
            return datetime.fromisoformat(event[0]).timestamp(), passage
        stored = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(source.created))
        return source.created, passage._replace(title=f"{stored} {passage.title}")

    in_order = sorted(map(dated, passages), key=lambda pair: (pair[0], pair[1].first_line))
    return [passage for _, passage in in_order]


def _log_search(workspace: Workspace, query: str, result: Result) -> None:
    """For the insight page."""
    hits = [
        {"label": hit.source.label, "line": hit.chunk.first_line, "ranks": hit.ranks}
        for hit in result.hits[:5]
    ]
    record = {"time": time.time(), "query": plain.from_string(query).decode(), "hits": hits}
    log = workspace.project.searches
    with suppress(OSError):
        append_record(log, record)
        if log.stat().st_size > _MAX_SEARCH_LOG:
            log.unlink()


def read(
    workspace: Workspace, label: str, first: int, last: int | None, offset: int, budget: int
) -> str:
    """Exactly those lines. If they do not fit, a last line says where to go on."""
    source = named_source(workspace, label)
    if first > source.lines or (last is not None and last < first):
        wanted = f"{first}-{last or ''}"
        raise UserError(f"{source.label} has lines 1-{source.lines}; {wanted} is not among them")
    lines = workspace.index.read(source.label, first, last, offset + budget + 1)[offset:]
    if len(lines) <= budget:
        return lines.decode("utf-8", "ignore").removesuffix("\n")
    shown = lines[: budget - 100]
    if whole := shown[: shown.rfind(b"\n") + 1]:
        return f"{whole.decode('utf-8', 'ignore')}[Continue with start={first + whole.count(10)}]"
    part = shown.decode("utf-8", "ignore")
    offset += len(part.encode())
    return f"{part}\n[Line {first} goes on: continue with start={first} offset={offset}]"


def named_source(workspace: Workspace, label: str) -> Source:
    """The source with this label, else the only one with this in its label."""
    catch_up(workspace)
    if source := stored_source(workspace, label):
        return source
    sources = [s for s in workspace.index.sources() if label.lower() in s.label.lower()]
    if len(sources) == 1:
        return sources[0]
    if not sources:
        raise UserError(f"no source is labelled {label!r}; read without a source to list them")
    newest = ", ".join(source.label for source in sources[::-1][:5])
    raise UserError(f"{len(sources)} sources match {label!r}; the newest: {newest}")


def listing(workspace: Workspace, budget: int) -> str:
    """The newest sources first."""
    notes = [note for note in catch_up(workspace) if note != workspace.model_note]
    sources = workspace.index.sources()[::-1]
    lines = [f"{s.label}  {s.lines:,} lines, {s.size:,} B" for s in sources[:_MAX_LISTED]]
    while True:
        more = [f"and {len(sources) - len(lines)} older ones"] * (len(lines) < len(sources))
        reply = "\n".join([*notes, *lines, *more])
        if len(reply.encode()) <= budget or not lines:
            return reply or "Nothing is stored for this project yet."
        lines.pop()
