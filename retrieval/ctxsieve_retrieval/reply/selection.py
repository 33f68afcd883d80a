"""Chooses what a reply shows.

The best hit comes first, as a whole definition, section or record. Another hit is quoted only if
the second call that it may spare is worth its size. A few more get a pointer, and the rest of the
budget stays unused. What an earlier query of the same call has shown is not quoted again.
"""

import math
from collections.abc import Sequence
from functools import lru_cache

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import companions
from ctxsieve_retrieval.outline import definitions
from ctxsieve_retrieval.reply.layout import Layout, Piece, pieces_of
from ctxsieve_retrieval.reply.passages import Passage
from ctxsieve_retrieval.result import Hit, Result

_LINE_BY_LINE = (Kind.LOG, Kind.ROWS)
_MISS_BYTES = (
    20_000  # A miss costs two turns of 5,000 bytes, to grep and to read, and their output.
)
_MAX_POINTERS = 4
_LEAST_LIKELY = 2e-4  # A hit that is less likely than this does not even get a pointer.
_HEADING_BYTES = 50
_definitions = lru_cache(64)(definitions)


def choose(
    result: Result, budget: int, limit: int | None, shown: Sequence[Passage]
) -> list[Passage]:
    """Return what fits in `budget` bytes when written. With a `limit`, that many hits share it."""
    hits, layout = result.hits, Layout(result.sections)
    unseen = [hit for hit in hits if not _was_shown(hit, shown)]
    for hit in (leading := hits[: limit or 1]):
        most = layout.used + budget / len(leading)
        if _was_shown(hit, shown):
            layout.add(_pointer(layout, hit), most)
        else:
            _add_most_of(layout, hit, most)
    if limit:
        return layout.passages()
    matches = _matching_lines(result)
    # A look-up in a log or table gives all that grep would, if that fits.
    layout.add([line for line in matches if line.chunk.kind in _LINE_BY_LINE], budget)
    for hit in sorted(unseen, key=lambda hit: -hit.probability):
        most = min(budget, layout.used + hit.probability * _MISS_BYTES)
        is_worth_it = layout.used + len(hit.chunk.text) < most and not layout.shows(hit)
        if is_worth_it and hit.chunk.kind not in _LINE_BY_LINE:
            _add_section_or_chunk(layout, hit, most)
    for hit, at in _likeliest_lines(unseen):
        if not _signature(layout, hit):  # One line of a definition answers nothing.
            layout.add(_with_companions(hit, at), budget)
    for hit in [hit for hit in unseen if not layout.shows(hit)][:_MAX_POINTERS]:
        if hit.probability >= _LEAST_LIKELY:
            layout.add(_pointer(layout, hit), budget)
    for line in matches:
        layout.add([line], budget)
    return layout.passages()


def _was_shown(hit: Hit, shown: Sequence[Passage]) -> bool:
    texts = (passage.text for passage in shown if passage.hit.source.id == hit.source.id)
    return any(hit.chunk.text.decode().strip() in text for text in texts)


def _pointer(layout: Layout, hit: Hit) -> list[Piece]:
    return _signature(layout, hit) or _with_companions(hit, hit.best_line)


def _add_section_or_chunk(layout: Layout, hit: Hit, most: float) -> bool:
    section = layout.section(hit)
    own = [piece for piece in section if piece.id == hit.id]
    return layout.add(section, most) or layout.add(own + _signature(layout, hit), most)


def _add_most_of(layout: Layout, hit: Hit, most: float) -> None:
    """Add the hit's whole section, or else as much around its best line as fits."""
    is_read_whole = hit.chunk.kind not in _LINE_BY_LINE or hit.id in layout.sections
    if is_read_whole and _add_section_or_chunk(layout, hit, most):
        pieces = sorted(layout.section(hit), key=lambda piece: abs(piece.id - hit.id))
        if hit.chunk.kind == Kind.RECORD:  # Its short fields say more than its nested values.
            pieces.sort(key=lambda piece: len(piece.text))
        half_way = (layout.used + most) / 2  # Other hits keep half of the room that is left.
        for piece in pieces:
            if not layout.add([piece], half_way):
                break
    elif not layout.add(_with_companions(hit, hit.best_line) + _signature(layout, hit), most):
        layout.add(pieces_of(hit, [hit.best_line]), math.inf)


def _signature(layout: Layout, hit: Hit) -> list[Piece]:
    """Return the first line of the definition that the hit lies in, if there is one."""
    for piece in layout.section(hit):
        is_start = piece.chunk.title == hit.chunk.title and not piece.chunk.header
        if is_start and piece.chunk.kind == Kind.CODE:
            for found in _definitions(piece.text):
                if hit.chunk.title.endswith(found.name):
                    end = piece.text.find(b"\n", found.signature) + 1 or piece.end
                    return [piece._replace(start=found.signature, end=end)]
    return []


def _with_companions(hit: Hit, at: int) -> list[Piece]:
    return pieces_of(hit, companions(hit.chunk, hit.lines)[at])


def _matching_lines(result: Result) -> list[Piece]:
    """Return each line that holds what a look-up names."""
    if not (tally := result.tally):
        return []
    holders = (hit for hit in result.hits if tally.count_in(hit.chunk.text))
    lines = (line for hit in holders for line in pieces_of(hit, range(len(hit.lines))))
    return [line for line in lines if tally.count_in(line.text)]


def _likeliest_lines(hits: list[Hit]) -> list[tuple[Hit, int]]:
    """Return the single lines that are worth their size, the best value first."""
    lines = [
        (probability * hit.probability / (len(hit.lines[at]) + _HEADING_BYTES), hit, at)
        for hit in hits
        for at, probability in enumerate(hit.line_probabilities)
    ]
    worthwhile = [line for line in lines if line[0] * _MISS_BYTES >= 1]
    return [(hit, at) for _, hit, at in sorted(worthwhile, key=lambda line: -line[0])]
