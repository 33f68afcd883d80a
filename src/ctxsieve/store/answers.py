"""Answers a query from a store, and logs what was sent."""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from ctxsieve.base.budgets import MIN_BUDGET
from ctxsieve.base.errors import UserError
from ctxsieve.base.project import project_at
from ctxsieve.memory.searchable import MEMORY_PREFIX, answering, events_in
from ctxsieve.store import searches
from ctxsieve.store.files import indexing
from ctxsieve.store.files.watches import origin_of, path_of, short_name
from ctxsieve.store.refresh import catch_up
from ctxsieve.store.retention import stored_in
from ctxsieve.store.workspace import Scope, Workspace
from ctxsieve.text import plain
from ctxsieve.text.budget import clip
from ctxsieve.text.secrets import masking_note
from ctxsieve_retrieval import (
    Filter,
    Index,
    Passage,
    Result,
    SearchReply,
    Source,
    StoreError,
    compose,
)
from ctxsieve_retrieval.reply.passages import write
from ctxsieve_retrieval.storage.scope import newest_sources, resolve

_ALL_MEMORY = "session-events"
_TIMELINE_HITS = 10
_OTHER_LANGUAGE = "Not English, so matched by words only; --model multilingual matches by meaning."


def prepare(
    workspace: Workspace, scope: Scope, query: str, *, is_confined: bool = True
) -> tuple[Scope, list[str]]:
    """Index what a search in `scope` needs. Return it with an absolute path, and notes to show.

    A host may run a search without asking the user, so a confined one takes in no new file from
    outside the project.
    """
    notes = []
    if scope.path:
        path = indexing.readable(workspace, Path(os.path.expanduser(scope.path)))
        scope = scope._replace(path=str(path))
        notes = indexing.follow(workspace, path, is_confined)
    return scope, notes + catch_up(workspace, scope, query)


def find(workspace: Workspace, query: str, scope: Scope, notes: Sequence[str] = ()) -> Result:
    """Search a scope that has been prepared. The result's remarks start with `notes`."""
    notes = list(notes)
    index = workspace.index
    try:
        result = index.search(query, wanted := _filter(index, scope))
    except ValueError as error:
        raise UserError(str(error)) from error
    if result.is_other_language:
        notes.append(_OTHER_LANGUAGE)
    if not (result.hits or _newest(index, 1, wanted)):
        newest = ", ".join(_newest(index, 3))
        unknown = f"No source matches {scope.source or scope.path!r}. The newest: {newest}"
        notes.append(unknown if newest else "Nothing is indexed for this project yet.")
    hits = [hit._replace(source=_by_short_name(workspace, hit.source)) for hit in result.hits]
    return result._replace(hits=hits, remarks=tuple(notes))


def ask(
    workspace: Workspace, query: str, scope: Scope = Scope(), budget: int | None = None
) -> SearchReply:
    """Prepare `scope`, and reply to one query."""
    return reply(workspace, query, *prepare(workspace, scope, query), budget)


def reply(
    workspace: Workspace,
    query: str,
    scope: Scope,
    notes: Sequence[str],
    budget: int | None = None,
    limit: int | None = None,
    shown: Sequence[Passage] = (),
) -> SearchReply:
    """Answer in at most `budget` bytes without repeating what is `shown`, and record the search."""
    result = find(workspace, query, scope, notes)
    budget, order = budget or workspace.settings.search_bytes, _order(workspace, scope)
    limit = limit or (_TIMELINE_HITS if scope.timeline else None)
    page = compose(result, budget, limit, order, shown)
    if note := masking_note(page.text):
        page = compose(result, budget - len(note.encode()) - 1, limit, order, shown)
        page = page._replace(text=f"{page.text}\n{masking_note(page.text)}".rstrip())
    workspace.catalog.renew(passage.hit.source for passage in page.passages)
    _log(workspace, query, scope._asdict(), page)
    return page


def followed_up(page: SearchReply) -> str:
    """Return the label of the stored output that a reply opens with, or nothing for a file."""
    source = page.passages[0].hit.source if page.passages else None
    return source.label if source and not source.origin else ""


def across_projects(
    home: Workspace, which: str, query: str, scope: Scope, budget: int, limit: int | None
) -> str:
    """Search another project's store, or with `global` every project's, one after the other."""
    if which == "global":
        stored = map(stored_in, home.project.folder.parent.glob("*"))
        roots = sorted(
            {home.project.root, *(each.root for each in stored if each.root != each.folder)}
        )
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
                    results[other] = find(other, query, prepare(other, scope, query)[0])
            except StoreError as error:
                notes.append(f"Not searched: {error}")
    near = {other: found for other, found in results.items() if found.hits}
    good = {other: found for other, found in near.items() if not (found.missing or found.is_weak)}
    best = sorted((good or near).items(), key=lambda pair: pair[1].no_answer)
    shown = best[: max(1, budget // MIN_BUDGET)]
    if len(shown) < len(best):
        notes.insert(0, f"The best {len(shown)} of {len(best)} projects:")
    replies = [clip("\n".join(notes), budget // 2)] if notes else []
    share = (budget - len("".join(replies).encode())) // (len(shown) or 1)
    for other, found in shown:
        heading = f"# {other.project.root}\n"
        room = max(1, share - len(os.fsencode(heading)) - 1)
        replies.append(heading + compose(found, room, limit, _order(other, scope)).text)
    reply = "\n".join(replies) or ("No match." if results else f"Nothing is stored for {which}.")
    # Other projects' text stays out of this one's log, where their purge would not reach it.
    _log(home, query, scope._asdict() | {"project": which}, SearchReply("", []))
    return reply


def _by_short_name(workspace: Workspace, source: Source) -> Source:
    if not source.origin:
        return source
    name = short_name(workspace.project, source.label, path_of(source.origin))
    return source._replace(label=name)


def _filter(index: Index, scope: Scope) -> Filter:
    """`source` may also name memory: all of it, or a category that is stored under another."""
    origin = origin_of(scope.path).rstrip("/")
    wanted = Filter(
        scope.source, scope.labels, scope.content_type, MEMORY_PREFIX, True, origin=origin
    )
    categories = answering(scope.source)
    if (len(categories) == 1 and scope.source != _ALL_MEMORY) or index.source(scope.source):
        return wanted
    starts = [f"{category}:" for category in categories] if len(categories) > 1 else [""]
    found = [source for start in starts for source in index.sources_starting(MEMORY_PREFIX + start)]
    found += index.sources(containing=scope.source)
    labels = tuple(source.label for source in found)
    return wanted._replace(source="", labels=labels) if labels else wanted


def _newest(index: Index, most: int, within: Filter = Filter()) -> list[str]:
    with index.store.reading() as db:
        sources = newest_sources(db, resolve(db, within._replace(background="")), most)
    return [source.label for source in sources]


def _order(workspace: Workspace, scope: Scope) -> Callable[[list[Passage]], list[Passage]]:
    events = cache(partial(events_in, workspace.project))

    def dated(passage: Passage) -> tuple[float, Passage]:
        source = passage.hit.source
        if source.label.startswith(MEMORY_PREFIX):
            for event in events(source.label)[passage.first_line - 1 :]:
                return event.time, passage  # An event shows its own time.
        stored = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(source.created))
        return source.created, passage._replace(title=f"{stored} {passage.title}".rstrip())

    def by_time(passages: list[Passage]) -> list[Passage]:
        in_order = sorted(map(dated, passages), key=lambda pair: (pair[0], pair[1].first_line))
        return [passage for _, passage in in_order]

    return by_time if scope.timeline else list


def _log(workspace: Workspace, query: str, within: dict[str, object], page: SearchReply) -> None:
    """Record the search for the insight page, with any credentials masked."""

    def masked(text: str) -> str:
        return plain.from_string(text).decode()

    if (safe_query := masked(query)) != query:
        # A note may quote the secret without the name beside it, by which masking knows it.
        page = page._replace(text=write(page.passages))
    record = {
        "session": workspace.session,
        "query": safe_query,
        "filter": {key: masked(v) if isinstance(v, str) else v for key, v in within.items() if v},
        "reply": masked(page.text),
        "passages": [
            {
                "label": passage.hit.source.label,
                "origin": passage.hit.source.origin,
                "first_line": passage.first_line,
                "last_line": passage.last_line,
                "why": passage.hit.reasons,
            }
            for passage in page.passages
        ],
    }
    searches.record(workspace.project, record)
