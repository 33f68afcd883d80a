"""Chooses what a reply shows.

The best hit comes first, as a whole definition, section or record. Other hits come whole if they
are likely enough for their size. The likeliest single lines then point to the rest.
"""

import re
from math import inf

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import companions
from ctxsieve_retrieval.outline import definitions
from ctxsieve_retrieval.reply.layout import Layout, Piece, pieces_of
from ctxsieve_retrieval.reply.passages import Passage
from ctxsieve_retrieval.result import Hit, Result

_LINE_BY_LINE = (Kind.LOG, Kind.ROWS)
_BREADTH = 0.6  # a hit's weight is this power of its probability, which favours the runners-up
_SHARE_PER_WEIGHT = 1.5  # of the budget; so a hit that is 5% likely may take a quarter of it
_WHOLES_SHARE = 0.9  # the rest of the budget is kept for pointers
_LEAST_WEIGHT = 0.002  # a line that weighs less is left out, even if there is room
_RUNNERS_UP = 3  # so many hits get a pointer however sure the ranking is, but for a look-up
_POINTER_BYTES = 150  # what a pointer takes besides its line
_SHORT_BYTES = 1000  # a definition of this size is shown rather than pointed to
_STATEMENT = re.compile(rb"""\s*+(?!["'*#]|//|/\*)[^\n]*(?:[=;{]|\w\()""")


def choose(result: Result, budget: int, limit: int | None = None) -> list[Passage]:
    """Return what fits in `budget` bytes when written. With a `limit`, that many hits share it."""
    hits, layout = result.hits, Layout(result.sections)
    for hit in (leading := hits[: limit or 1]):
        _add_most_of(layout, hit, layout.used + budget / len(leading))
    if limit:
        return layout.passages()
    matches = _matching_lines(result)
    # A look-up in a log or table gives all that grep would, if that fits.
    layout.add([line for line in matches if line.chunk.kind in _LINE_BY_LINE], budget)
    for hit in hits[1:]:
        if hit.chunk.kind not in _LINE_BY_LINE:
            share = hit.score**_BREADTH * _SHARE_PER_WEIGHT * budget
            layout.add(layout.section(hit), min(layout.used + share, _WHOLES_SHARE * budget))
    for hit, at in _likeliest_lines(hits, 0 if matches else _RUNNERS_UP):
        if layout.used + len(hit.lines[at]) <= budget:
            _add_pointer(layout, hit, at, budget)
    for line in matches:
        layout.add([line], budget)
    return layout.passages()


def _add_most_of(layout: Layout, hit: Hit, most: float) -> None:
    """Add the hit's whole section, or else as much around its best line as fits."""
    section, signature = layout.section(hit), _signature(layout, hit)
    own, *others = sorted(section, key=lambda piece: abs(piece.id - hit.id))
    is_read_whole = hit.chunk.kind not in _LINE_BY_LINE or hit.id in layout.sections
    if is_read_whole and (layout.add(section, most) or layout.add([own, *signature], most)):
        for piece in others:  # where the section cannot be whole, other hits get half the room
            if not layout.add([piece], most / 2):
                break
    elif not layout.add(_with_companions(hit, hit.best_line) + signature, most):
        layout.add(pieces_of(hit, [hit.best_line]), inf)


def _add_pointer(layout: Layout, hit: Hit, at: int, budget: int) -> None:
    """A short definition comes whole. A longer one gets its signature and its best statement."""
    if not (signature := _signature(layout, hit)):
        layout.add(_with_companions(hit, at), budget)
    elif not layout.add(layout.section(hit), min(budget, layout.used + _SHORT_BYTES)):
        is_shown = at == hit.best_line and _STATEMENT.match(hit.lines[at])
        layout.add(signature + pieces_of(hit, [at] if is_shown else []), budget)


def _signature(layout: Layout, hit: Hit) -> list[Piece]:
    """Return the first line of the definition that the hit lies in, if there is one."""
    for piece in layout.section(hit):
        is_start = piece.chunk.title == hit.chunk.title and not piece.chunk.header
        if is_start and piece.chunk.kind == Kind.CODE:
            for found in definitions(piece.text):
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


def _likeliest_lines(hits: list[Hit], always: int) -> list[tuple[Hit, int]]:
    lines = [
        (weight / (len(hit.lines[at]) + _POINTER_BYTES), hit, at)
        for place, hit in enumerate(hits)
        for at, probability in enumerate(hit.line_probabilities)
        if (weight := hit.score**_BREADTH * probability) >= _LEAST_WEIGHT
        or (place <= always and at == hit.best_line)
    ]
    return [(hit, at) for _, hit, at in sorted(lines, key=lambda line: -line[0])]
