"""Verbatim passages, and the reply that shows them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.query.tally import MatchCount
from ctxsieve_retrieval.reply.headings import OLDER_RUN, folder_of, shortened
from ctxsieve_retrieval.reply.selection import Offer, choose
from ctxsieve_retrieval.result import Hit, Result

_CUT = "…"
_WEAK_BYTES = 600  # enough to see what the nearest passages are about


class Passage(NamedTuple):
    hit: Hit
    first_line: int
    last_line: int
    title: str
    text: str
    starts_inside: bool = False
    ends_inside: bool = False
    """Of a long line, only a part may be shown."""


class SearchReply(NamedTuple):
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


def select(
    hits: list[Hit], budget: int, limit: int | None = None, counted: MatchCount | None = None
) -> list[Passage]:
    """What fits in `budget` bytes once rendered, as at most `limit` passages.

    The best source comes first, and within it the best hit. Neighbours keep their order.
    """
    by_source: dict[int, dict[int, Offer]] = defaultdict(dict)
    for offer in choose(hits, budget, limit, counted):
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
) -> SearchReply:
    """In at most `budget` bytes. `arrange` may reorder the passages."""
    notes = "".join(f"{note}\n" for note in result.notes).encode()[: budget // 2]
    tally = result.tally
    room = budget - len(notes) - (len(tally.line(tally.total - 1).encode()) + 1 if tally else 0)
    # Of another language only the words are matched, and that says too little to cut the reply.
    if result.is_weak and not (limit or result.is_other_language):
        room = min(room, _WEAK_BYTES - len(notes))
    passages = select(result.hits, room, limit, tally)
    while (excess := len(_body(arranged := arrange(passages)).encode()) - room) > 0 and passages:
        last = passages.pop()
        if not passages:  # a part of the best line beats nothing
            passages = _cut_short(last, excess)
    shown = tally and tally.line(sum(tally.count_in(p.text.encode()) for p in passages))
    parts = (notes.decode("utf-8", "ignore").rstrip(), _body(arranged), shown)
    text = "\n".join(filter(None, parts))
    return SearchReply(text.encode()[:budget].decode("utf-8", "ignore"), arranged)


def _cut_short(passage: Passage, excess: int) -> list[Passage]:
    """Empty if nothing is left."""
    text = passage.text.encode()[: -excess - len(_CUT.encode())].decode("utf-8", "ignore").rstrip()
    last = passage.first_line + text.count("\n")
    return [passage._replace(text=text, last_line=last, ends_inside=True)] if text else []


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
    lines = [(offer, at) for offer in neighbours for at in range(len(offer.lines))]
    number, before = neighbours[0].hit.chunk.first_line, b"\n"
    for (is_taken, title), run in groupby(
        lines, lambda line: (line[1] in line[0].taken, line[0].hit.chunk.title)
    ):
        own = list(run)
        hit, whole = own[0][0].hit, b"".join(offer.lines[at] for offer, at in own)
        if is_taken and (text := whole.decode().lstrip("\n").rstrip()):
            first = number + len(whole) - len(whole.lstrip(b"\n"))
            last = first + text.count("\n")
            starts_inside = not before.endswith(b"\n")
            ends_inside = not whole.endswith(b"\n") and own[-1] != lines[-1]
            yield Passage(hit, first, last, shortened(title), text, starts_inside, ends_inside)
        number, before = number + whole.count(b"\n"), whole


def _body(passages: list[Passage]) -> str:
    return "\n".join(_shown(passage, passages[:place]) for place, passage in enumerate(passages))


def _shown(passage: Passage, earlier: list[Passage]) -> str:
    """A folder, label, title or header that has been given already is not repeated."""
    hit, first, last, title, text, starts_inside, ends_inside = passage
    label, header = hit.source.label, hit.chunk.header
    age = OLDER_RUN.format(hit.newer_run) if hit.newer_run else ""
    if earlier and (previous := earlier[-1]).hit.source.id == hit.source.id:
        label, age = "", age and "(older run)"
        header *= header != previous.hit.chunk.header
        title *= title != previous.title
    elif folder_of(hit.source) in (folder_of(other.hit.source) for other in earlier):
        label = label.removeprefix(folder_of(hit.source))
    if hit.chunk.kind == Kind.CODE and header:  # a signature, which would pass for the line above
        title, header = f"{''.join(title.rpartition(' > ')[:2])}in {header}", ""
    span = f"{first}-{last}" if last > first else first
    lines = [" ".join(filter(None, (f"[{label}:{span}]", title, age)))]
    if header not in text:
        lines.append(header)
    if hit.chunk.kind != Kind.PROSE:  # which is cut between sentences
        text = f"{_CUT * starts_inside}{text}{_CUT * ends_inside}"
    return "\n".join([*lines, text])
