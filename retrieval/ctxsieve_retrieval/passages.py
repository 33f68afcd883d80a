"""Spends a reply's bytes on the hits: verbatim passages, best first."""

from collections.abc import Callable
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.search import Hit, Result

_FIRST_SHARE = 0.3
_LEAST = 160
_MAX_TITLE = 70


class Passage(NamedTuple):
    hit: Hit
    first_line: int
    last_line: int
    title: str
    text: str


def select(hits: list[Hit], budget: int, limit: int | None = None) -> list[Passage]:
    """As many passages as fit in `budget` bytes once rendered."""
    chosen: list[Passage] = []
    for hit in hits[:limit]:
        room = budget - _size(chosen)
        wanted = max(_LEAST, int(budget * _FIRST_SHARE / (1 + len(chosen))))
        if not chosen and hit.chunk.kind == Kind.RECORD:
            wanted = budget
        frame = _size([*chosen, _passage(hit, 0)._replace(text="")]) - _size(chosen) + 8
        passage = _passage(hit, min(wanted, room - frame))
        if _size([*chosen, passage]) <= budget:
            chosen.append(passage)
        elif not chosen:
            cut = passage.text.encode()[: max(0, room - frame)].decode("utf-8", "ignore")
            return [passage._replace(text=cut)]
        elif room < _LEAST:
            break
    for at, passage in enumerate(chosen):
        room = budget - _size(chosen) - 8
        grown = [
            *chosen[:at],
            _passage(passage.hit, len(passage.text.encode()) + room),
            *chosen[at + 1 :],
        ]
        if room > 0 and _size(grown) <= budget and passage.text in grown[at].text:
            chosen = grown
    return chosen


def render(
    result: Result,
    budget: int,
    limit: int | None = None,
    arrange: Callable[[list[Passage]], list[Passage]] = list,
) -> str:
    """The whole reply to one query, in at most `budget` bytes. `arrange` may reorder passages."""
    notes = "".join(f"{note[:120]}\n" for note in result.notes)
    reply = notes + _join(arrange(select(result.hits, budget - len(notes.encode()), limit)))
    return reply.encode()[:budget].decode("utf-8", "ignore").rstrip("\n")


def _passage(hit: Hit, size: int) -> Passage:
    window = hit.focus.window(size)
    first_line = hit.chunk.first_line + hit.focus.text(range(window.start)).count(b"\n")
    text = hit.focus.text(window).decode()
    body = text.lstrip("\n")
    first_line += len(text) - len(body)
    body = body.rstrip("\n")
    title = (
        hit.chunk.title
        if len(hit.chunk.title) <= _MAX_TITLE
        else f"…{hit.chunk.title[-_MAX_TITLE:]}"
    )
    return Passage(hit, first_line, first_line + body.count("\n"), title, body)


def _join(passages: list[Passage]) -> str:
    """A label, title or table header that the passage before already gave is not repeated."""
    lines, last = [], None
    for hit, first_line, last_line, title, text in passages:
        same = last if last and last.source.id == hit.source.id else None
        span = f"{first_line}-{last_line}" if last_line > first_line else f"{first_line}"
        lines.append(f"[{'' if same else hit.source.label}:{span}] {title}".rstrip())
        header = hit.chunk.header
        if header and header not in text and not (same and same.chunk.header == header):
            lines.append(header)
        lines.append(text)
        last = hit
    return "\n".join(lines)


def _size(passages: list[Passage]) -> int:
    return len(_join(passages).encode())
