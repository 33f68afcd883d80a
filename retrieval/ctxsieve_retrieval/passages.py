"""Spends a reply's bytes on the hits: verbatim passages, best first."""

from collections.abc import Callable
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.search import Hit, Result

_SURE_SHARE = 0.45  # of the budget, shared out by score: a clear winner gets its context
_LEAST = 140  # bytes: a line or two
_FAINT = 0.08  # a hit with less than this share of the best score is not worth its bytes
_RIVALS = 8
_MAX_TITLE = 60


class Passage(NamedTuple):
    hit: Hit
    first_line: int
    last_line: int
    title: str
    text: str


def select(hits: list[Hit], budget: int, limit: int | None = None) -> list[Passage]:
    """As many passages as fit in `budget` bytes once rendered, or `limit` smaller ones."""
    chosen: list[Passage] = []
    room = budget + 1  # the last line needs no line break
    all_scores = sum(hit.score**2 for hit in hits[:_RIVALS])
    for hit in hits[:limit]:
        if room < _LEAST and chosen:
            break
        if hit.score < _FAINT * hits[0].score and not limit:
            break
        previous = chosen[-1] if chosen else None
        wanted = max(_LEAST, int(budget * _SURE_SHARE * hit.score**2 / all_scores))
        if limit:
            wanted = min(wanted, budget // limit - _LEAST // 3)
        # Of a record or a definition found by name, any part may be what is needed.
        if hit.chunk.kind in (Kind.RECORD, Kind.CODE) and _is_found_by_name(hit):
            wanted = max(wanted, budget * 3 // 4 // (1 + len(chosen)))
        passage = _fitted(hit, wanted, room, previous)
        if (cost := _cost(passage, previous)) <= room:
            chosen.append(passage)
            room -= cost
        elif not chosen:
            cut = passage.text.encode()[: room - cost]
            return [passage._replace(text=cut.decode("utf-8", "ignore"))]

    for at, passage in enumerate(chosen):
        if room < _LEAST // 2:
            break
        previous = chosen[at - 1] if at else None
        allowed = room + _cost(passage, previous)
        grown = _fitted(passage.hit, budget, allowed, previous)
        if passage.text in grown.text and _cost(grown, previous) <= allowed:
            chosen[at], room = grown, allowed - _cost(grown, previous)
    return chosen


def render(
    result: Result,
    budget: int,
    limit: int | None = None,
    arrange: Callable[[list[Passage]], list[Passage]] = list,
) -> str:
    """The whole reply to one query, in at most `budget` bytes. `arrange` may reorder passages."""
    notes = "".join(f"{note[:120]}\n" for note in result.notes)
    passages = select(result.hits, budget - len(notes.encode()), limit)
    while True:
        arranged = arrange(passages)
        reply = (notes + "".join(map(_shown, arranged, [None, *arranged]))).encode()[:-1]
        if len(reply) <= budget or len(passages) <= 1:
            return reply[:budget].decode("utf-8", "ignore")
        passages.pop()


def _is_found_by_name(hit: Hit) -> bool:
    return any(hit.ranks.get(name, _RIVALS) <= 3 for name in ("bm25", "trigram", "fuzzy"))


def _fitted(hit: Hit, wanted: int, room: int, previous: Passage | None) -> Passage:
    """The passage of about `wanted` bytes, less if its heading leaves no `room` for that."""
    passage = _passage(hit, wanted)
    excess = _cost(passage, previous) - room
    return passage if excess <= 0 else _passage(hit, len(passage.text.encode()) - excess)


def _passage(hit: Hit, size: int) -> Passage:
    window = hit.focus.window(hit.focus.best, size)
    text = hit.focus.text(window).decode()
    blank_lines = len(text) - len(text.lstrip("\n"))
    first = hit.chunk.first_line + hit.focus.text(range(window.start)).count(b"\n") + blank_lines
    text = text.strip("\n")
    title = hit.chunk.title
    if len(title) > _MAX_TITLE:
        title = f"…{title[-_MAX_TITLE:]}"
    return Passage(hit, first, first + text.count("\n"), title, text)


def _shown(passage: Passage, previous: Passage | None) -> str:
    """A label or table header that the passage before gave already is not repeated."""
    hit, first, last, title, text = passage
    label, header = hit.source.label, hit.chunk.header
    if previous and previous.hit.source.id == hit.source.id:
        label, header = "", header * (header != previous.hit.chunk.header)
    span = f"{first}-{last}" if last > first else first
    heading = f"[{label}:{span}] {title}".rstrip()
    return f"{heading}\n{text}\n" if header in text else f"{heading}\n{header}\n{text}\n"


def _cost(passage: Passage, previous: Passage | None) -> int:
    return len(_shown(passage, previous).encode())
