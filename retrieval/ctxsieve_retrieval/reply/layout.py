"""Keeps account of the lines that a reply has taken, and joins them into passages."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Chunk
from ctxsieve_retrieval.reply.passages import CUT, Passage, heading, place_of, short_title
from ctxsieve_retrieval.result import Hit


class Piece(NamedTuple):
    """A range of bytes in a chunk, and the hit for whose sake it is shown."""

    id: int
    start: int
    end: int
    chunk: Chunk
    hit: Hit

    @property
    def text(self) -> bytes:
        return self.chunk.text[self.start : self.end]

    @property
    def cost(self) -> int:
        """The most bytes that it takes, with its line numbers and any marks of a cut."""
        text, number = self.text, len(f"{self.chunk.last_line}:")
        marks = 0 if text.endswith(b"\n") else number + len(f"{CUT}\n{CUT}".encode())
        return len(text) + number * text.count(b"\n") + marks


class Layout:
    def __init__(self, sections: Mapping[int, Mapping[int, Chunk]]) -> None:
        self.used = 0
        self._sections = sections
        self._by_heading: dict[object, list[Piece]] = {}
        self._by_chunk: dict[int, list[Piece]] = {}

    def section(self, hit: Hit) -> list[Piece]:
        """The chunks of the hit's definition, section or record, or else its own chunk."""
        chunks = self._sections.get(hit.id, {hit.id: hit.chunk})
        return [Piece(id, 0, len(chunk.text), chunk, hit) for id, chunk in chunks.items()]

    def add(self, pieces: Collection[Piece], most: float) -> bool:
        """Take all of `pieces` if the reply then has at most `most` bytes, and otherwise none."""
        new = [piece for piece in pieces if not self._has(piece)]
        cost = sum(piece.cost for piece in new)
        if self.used + cost > most:
            return False
        blanks = {piece.hit.id: self._blank(piece.hit) for piece in new}
        for place, blank in {place_of(blank): blank for blank in blanks.values()}.items():
            if place not in self._by_heading:
                cost += sum(len(line.encode()) + 1 for line in heading(blank))
        if self.used + cost > most:
            return False
        self.used += cost
        for piece in new:
            self._by_heading.setdefault(place_of(blanks[piece.hit.id]), []).append(piece)
            self._by_chunk.setdefault(piece.id, []).append(piece)
        return True

    def passages(self) -> Iterator[Passage]:
        """Headings keep the order in which they were taken, and their lines that of the text."""
        for pieces in self._by_heading.values():
            run: list[Piece] = []
            for piece in sorted(pieces, key=lambda piece: (piece.id, piece.start)):
                if run and not _follows(piece, run[-1]):
                    yield from self._joined(run)
                    run = []
                run.append(piece)
            yield from self._joined(run)

    def _has(self, piece: Piece) -> bool:
        taken = self._by_chunk.get(piece.id, [])
        return any(other.start < piece.end and piece.start < other.end for other in taken)

    def _blank(self, hit: Hit) -> Passage:
        """A passage without text, which has the hit's heading."""
        span = None
        if section := list(self._sections.get(hit.id, {}).values()):
            last = section[-1]
            span = section[0].first_line, last.first_line + last.text.rstrip().count(b"\n")
        title = short_title(hit.chunk.title)
        return Passage(hit, hit.chunk.first_line, hit.source.lines, title, "", section=span)

    def _joined(self, run: list[Piece]) -> Iterator[Passage]:
        first, last, whole = run[0], run[-1], b"".join(piece.text for piece in run)
        if text := whole.lstrip(b"\n").rstrip():
            before = first.chunk.text[: first.start + len(whole) - len(whole.lstrip(b"\n"))]
            number = first.chunk.first_line + before.count(b"\n")
            is_last = last.id == last.hit.source.last_chunk and last.end == len(last.chunk.text)
            yield self._blank(first.hit)._replace(
                first_line=number,
                last_line=number + text.count(b"\n"),
                text=text.decode(),
                starts_inside=before[-1:] not in (b"", b"\n"),
                ends_inside=not (whole.endswith(b"\n") or is_last),
            )


def _follows(piece: Piece, before: Piece) -> bool:
    ends_chunk = before.end == len(before.chunk.text)
    return (piece.id, piece.start) == (
        (before.id + 1, 0) if ends_chunk else (before.id, before.end)
    )
