"""Verbatim passages, and the reply that shows them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.reply.selection import MAX_TITLE, OLDER_RUN, Offer, choose, folder_of
from ctxsieve_retrieval.result import Hit, Result

_WEAK_BYTES = 600  # enough to see what the nearest passages are about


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
    def body(self) -> str:
        """The text without the notes at its start."""
        return _body(self.passages)

    @property
    def line_ranges(self) -> list[tuple[int, int]]:
        return [(passage.first_line, passage.last_line) for passage in self.passages]


def select(hits: list[Hit], budget: int, limit: int | None = None) -> list[Passage]:
    """What fits in `budget` bytes once rendered, as at most `limit` passages.

    The best source comes first, and within it the best hit. Neighbours keep their order.
    """
    by_source: dict[int, dict[int, Offer]] = defaultdict(dict)
    for offer in choose(hits, budget, limit):
        by_source[offer.hit.source.id][offer.hit.id] = offer
    return [
        passage
        for offers in by_source.values()
        for neighbours in _neighbourhoods(offers)
        for passage in _passages(neighbours)
    ]


def render(result: Result, budget: int, limit: int | None = None) -> str:
    return compose(result, budget, limit).text


def compose(
    result: Result,
    budget: int,
    limit: int | None = None,
    arrange: Callable[[list[Passage]], list[Passage]] = list,
) -> Page:
    """In at most `budget` bytes. `arrange` may reorder the passages."""
    notes = "".join(f"{note}\n" for note in result.notes).encode()[: budget // 2]
    tally = result.tally
    room = budget - len(notes) - (len(tally.line(tally.total).encode()) + 1 if tally else 0)
    if result.is_weak and not limit:
        room = min(room, _WEAK_BYTES - len(notes))
    passages = select(result.hits, room, limit)
    while (excess := len(_body(arranged := arrange(passages)).encode()) - room) > 0 and passages:
        last = passages.pop()
        if not passages:  # a part of the best line beats nothing
            text = last.text.encode()[:-excess].decode("utf-8", "ignore").rstrip()
            passages = [last._replace(text=text, last_line=last.first_line + text.count("\n"))]
            passages *= bool(text)
    shown = tally and tally.line(sum(tally.count_in(p.text.encode()) for p in passages))
    parts = (notes.decode("utf-8", "ignore").rstrip(), _body(arranged), shown)
    text = "\n".join(filter(None, parts))
    return Page(text.encode()[:budget].decode("utf-8", "ignore"), arranged)


def _neighbourhoods(offers: dict[int, Offer]) -> Iterator[list[Offer]]:
    """Chunks whose shown lines run on into each other, each group in the place of its best."""

    def runs_on(id: int) -> bool:
        this, following = offers.get(id), offers.get(id + 1)
        return bool(
            this and following and len(this.lines) - 1 in this.taken and 0 in following.taken
        )

    while offers:
        first = last = next(iter(offers))
        while runs_on(first - 1):
            first -= 1
        while runs_on(last):
            last += 1
        yield [offers.pop(id) for id in range(first, last + 1)]


def _passages(neighbours: list[Offer]) -> Iterator[Passage]:
    """Lines that follow each other under one title are one passage, across chunks too."""
    runs: list[tuple[Hit, int, list[bytes]]] = []
    is_open = False
    for offer in neighbours:
        hit, number = offer.hit, offer.hit.chunk.first_line
        is_open = is_open and runs[-1][0].chunk.title == hit.chunk.title
        for at, line in enumerate(offer.lines):
            if at in offer.taken:
                if not is_open:
                    runs.append((hit, number, []))
                runs[-1][2].append(line)
            is_open, number = at in offer.taken, number + line.count(b"\n")
    for hit, number, lines in runs:
        whole = b"".join(lines).decode()
        if text := whole.lstrip("\n").rstrip():
            first = number + len(whole) - len(whole.lstrip("\n"))
            yield Passage(hit, first, first + text.count("\n"), _shortened(hit.chunk.title), text)


def _shortened(title: str) -> str:
    return title if len(title) <= MAX_TITLE else f"…{title[-MAX_TITLE:]}"


def _body(passages: list[Passage]) -> str:
    return "\n".join(map(_shown, passages, [None, *passages]))


def _shown(passage: Passage, previous: Passage | None) -> str:
    """A folder, label, title or header that the passage before gave already is not repeated."""
    hit, first, last, title, text = passage
    label, header = hit.source.label, hit.chunk.header
    if previous and (folder := folder_of(hit.source)) == folder_of(previous.hit.source):
        label = label.removeprefix(folder)
    age = OLDER_RUN.format(hit.newer_run) if hit.newer_run else ""
    if previous and previous.hit.source.id == hit.source.id:
        label, header = "", header * (header != previous.hit.chunk.header)
        title *= title != previous.title
        age = age and "(older run)"
    span = f"{first}-{last}" if last > first else first
    heading = " ".join(filter(None, (f"[{label}:{span}]", title, age)))
    if header in text:
        return f"{heading}\n{text}"
    gap = "…\n" * (hit.chunk.kind == Kind.CODE)  # a signature would pass for the line above
    return f"{heading}\n{header}\n{gap}{text}"
