"""Keeps account of the lines that a reply has taken, and joins them into passages."""

from collections.abc import Iterable, Mapping
from itertools import accumulate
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
    def next_start(self) -> tuple[int, int]:
        return (self.id + 1, 0) if self.end == len(self.chunk.text) else (self.id, self.end)

    @property
    def cost(self) -> int:
        """The most bytes that it takes, with its line numbers and any marks of a cut."""
        text, number = self.text, len(f"{self.chunk.last_line}:")
        marks = 0 if text.endswith(b"\n") else number + len(f"{CUT}\n{CUT}".encode())
        return len(text) + number * text.count(b"\n") + marks


def pieces_of(hit: Hit, places: Iterable[int]) -> list[Piece]:
    """Return the hit's lines with these indexes."""
    starts = [0, *accumulate(map(len, hit.lines))]
    return [Piece(hit.id, starts[at], starts[at + 1], hit.chunk, hit) for at in places]


class Layout:
    def __init__(self, sections: Mapping[int, Mapping[int, Chunk]]) -> None:
        self.sections, self.used = sections, 0
        self._by_heading: dict[object, list[Piece]] = {}
        self._by_chunk: dict[int, list[Piece]] = {}

    def section(self, hit: Hit) -> list[Piece]:
        """Return the chunks of the hit's definition, section or record, or else its own chunk."""
        chunks = self.sections.get(hit.id, {hit.id: hit.chunk})
        return [Piece(id, 0, len(chunk.text), chunk, hit) for id, chunk in chunks.items()]

    def shows(self, hit: Hit) -> bool:
        return hit.id in self._by_chunk

    def add(self, pieces: Iterable[Piece], most: float) -> bool:
        """Take all of `pieces` if the reply then has at most `most` bytes, and otherwise none."""
        new: list[tuple[tuple[object, ...], Piece]] = []
        used = self.used
        for piece in pieces:
            taken = [*self._by_chunk.get(piece.id, []), *(p for _, p in new if p.id == piece.id)]
            if any(other.start < piece.end and piece.start < other.end for other in taken):
                continue
            place = place_of(blank := self._blank(piece.hit))
            if place not in self._by_heading and place not in dict(new):
                used += len("\n".join(heading(blank)).encode()) + 1
            if (used := used + piece.cost) > most:
                return False
            new.append((place, piece))
        self.used = used
        for place, piece in new:
            self._by_heading.setdefault(place, []).append(piece)
            self._by_chunk.setdefault(piece.id, []).append(piece)
        return True

    def passages(self) -> list[Passage]:
        """Headings keep the order in which they were taken, and their lines that of the text."""
        runs: list[list[Piece]] = []
        for pieces in self._by_heading.values():
            for at, piece in enumerate(sorted(pieces, key=lambda piece: (piece.id, piece.start))):
                if at == 0 or (piece.id, piece.start) != runs[-1][-1].next_start:
                    runs.append([])
                runs[-1].append(piece)
        return [passage for passage in map(self._joined, runs) if passage.text]

    def _blank(self, hit: Hit) -> Passage:
        """Return a passage without text that has the hit's heading."""
        span = None
        if section := list(self.sections.get(hit.id, {}).values()):
            last = section[-1]
            span = section[0].first_line, last.first_line + last.text.rstrip().count(b"\n")
        title = short_title(hit.chunk.title)
        return Passage(hit, hit.chunk.first_line, hit.source.lines, title, "", section=span)

    def _joined(self, run: list[Piece]) -> Passage:
        first, last, whole = run[0], run[-1], b"".join(piece.text for piece in run)
        before = first.chunk.text[: first.start + len(whole) - len(whole.lstrip(b"\n"))]
        number, text = first.chunk.first_line + before.count(b"\n"), whole.lstrip(b"\n").rstrip()
        ends_source = last.next_start[0] > last.hit.source.last_chunk
        return self._blank(first.hit)._replace(
            first_line=number,
            last_line=number + text.count(b"\n"),
            text=text.decode(),
            starts_inside=before[-1:] not in (b"", b"\n"),
            ends_inside=not (whole.endswith(b"\n") or ends_source),
        )
