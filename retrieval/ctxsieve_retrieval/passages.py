"""Spends a reply's bytes on the hits: verbatim passages, best first."""

from collections.abc import Callable
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.config import LEXICAL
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


class Page(NamedTuple):
    """The whole reply to one query."""

    text: str
    passages: list[Passage]
    """Those that `text` shows, in its order."""

    @property
    def line_ranges(self) -> list[tuple[int, int]]:
        return [(passage.first_line, passage.last_line) for passage in self.passages]


def select(hits: list[Hit], budget: int, limit: int | None = None) -> list[Passage]:
    """As many passages as fit in `budget` bytes once rendered, or `limit` smaller ones."""
    page = _Selection(budget)
    all_scores = sum(hit.score**2 for hit in hits[:_RIVALS])
    for hit in hits:
        place = len(page.passages)
        if place and (place == limit or page.room < _LEAST):
            break
        if hit.score < _FAINT * hits[0].score and not (limit or _is_found_by_name(hit)):
            continue
        wanted = max(_LEAST, int(budget * _SURE_SHARE * hit.score**2 / all_scores))
        if limit:
            wanted = min(wanted, budget // limit - _LEAST // 3)
        # Of a record or a definition found by name, any part may be what is needed.
        if hit.chunk.kind in (Kind.RECORD, Kind.CODE) and _is_found_by_name(hit):
            wanted = max(wanted, budget * 3 // 4 // (1 + place))
        page.put(place, hit, wanted)
    for place, passage in enumerate(page.passages):
        if page.room >= _LEAST // 2:
            page.put(place, passage.hit, budget)
    return page.passages


class _Selection:
    """Passages that never overlap, within a budget."""

    def __init__(self, budget: int) -> None:
        self.passages: list[Passage] = []
        self.room = budget + 1  # the last line needs no line break
        self._windows: list[range] = []

    def put(self, place: int, hit: Hit, wanted: int) -> None:
        """Add a passage of about `wanted` bytes, or grow the one at `place`, if there is room."""
        taken = {
            line
            for other, (passage, window) in enumerate(
                zip(self.passages, self._windows, strict=True)
            )
            if passage.hit.focus is hit.focus and other != place
            for line in window
        }
        if hit.line in taken:
            return
        previous = self.passages[place - 1] if place else None
        old = self.passages[place : place + 1]
        room = self.room + sum(_cost(passage, previous) for passage in old)
        window = hit.focus.window(hit.line, wanted, taken)
        if (excess := _cost(passage := _passage(hit, window), previous) - room) > 0:
            window = hit.focus.window(hit.line, len(hit.focus.text(window)) - excess - 4, taken)
            excess = _cost(passage := _passage(hit, window), previous) - room
        if excess > 0 and not self.passages:  # a part of the best line beats nothing
            cut = passage.text.encode()[:-excess].decode("utf-8", "ignore")
            passage, excess = passage._replace(text=cut), 0
        if excess <= 0 and all(shown.text in passage.text for shown in old):
            self.passages[place : place + 1], self._windows[place : place + 1] = [passage], [window]
            self.room = -excess


def render(result: Result, budget: int, limit: int | None = None) -> str:
    return compose(result, budget, limit).text


def compose(
    result: Result,
    budget: int,
    limit: int | None = None,
    arrange: Callable[[list[Passage]], list[Passage]] = list,
) -> Page:
    """The whole reply to one query, in at most `budget` bytes. `arrange` may reorder passages."""
    notes = "".join(f"{note[:120]}\n" for note in result.notes)
    passages = select(result.hits, budget - len(notes.encode()), limit)
    while True:
        arranged = arrange(passages)
        reply = (notes + "".join(map(_shown, arranged, [None, *arranged]))).encode()[:-1]
        if len(reply) <= budget or len(passages) <= 1:
            return Page(reply[:budget].decode("utf-8", "ignore"), arranged)
        passages.pop()


def _is_found_by_name(hit: Hit) -> bool:
    return any(hit.ranks.get(name, _RIVALS) <= 3 for name in LEXICAL)


def _passage(hit: Hit, window: range) -> Passage:
    text = hit.focus.text(window).decode()
    blank_lines = len(text) - len(text.lstrip("\n"))
    first = hit.chunk.first_line + hit.focus.text(range(window.start)).count(b"\n") + blank_lines
    text = text.strip("\n")
    title = hit.chunk.title
    if len(title) > _MAX_TITLE:
        title = f"…{title[-_MAX_TITLE:]}"
    return Passage(hit, first, first + text.count("\n"), title, text)


def _shown(passage: Passage, previous: Passage | None) -> str:
    """A label, title or header that the passage before gave already is not repeated."""
    hit, first, last, title, text = passage
    label, header = hit.source.label, hit.chunk.header
    if previous and previous.hit.source.id == hit.source.id:
        label, header = "", header * (header != previous.hit.chunk.header)
        title *= title != previous.title
    span = f"{first}-{last}" if last > first else first
    heading = f"[{label}:{span}] {title}".rstrip()
    return f"{heading}\n{text}\n" if header in text else f"{heading}\n{header}\n{text}\n"


def _cost(passage: Passage, previous: Passage | None) -> int:
    return len(_shown(passage, previous).encode())
