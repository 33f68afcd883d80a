"""Chooses what a reply shows.

The best hit comes first, as a whole definition, section or record. Other hits come whole if they
are likely enough for their size. The room that is left goes to the likeliest single lines.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.chunking.lines import companions
from ctxsieve_retrieval.reply.layout import Layout, Piece
from ctxsieve_retrieval.reply.passages import Passage
from ctxsieve_retrieval.result import Hit, Result
from ctxsieve_retrieval.terms import template

_LINE_BY_LINE = (Kind.LOG, Kind.ROWS)
_WHOLES_SHARE = 0.8
_SHARE_PER_PROBABILITY = 4
_BREADTH = 0.6
_LINE_BREADTH = 1.0
_REPEAT = 0.3
_LEAST = 0.002
_OVERHEAD = 60


def choose(result: Result, budget: int, limit: int | None = None) -> list[Passage]:
    """Return what fits in `budget` bytes when written. A `limit` gives that many hits a share."""
    hits, layout = result.hits, Layout(result.sections)
    if limit or not hits:
        for hit in hits[:limit]:
            _add_most_of(layout, hit, layout.used + budget / min(limit, len(hits)), budget)
        return list(layout.passages())

    _add_most_of(layout, hits[0], budget, budget)
    matches = list(_matching_lines(result))
    layout.add([line for line in matches if line.chunk.kind in _LINE_BY_LINE], budget)
    for hit in hits[1:]:
        if hit.chunk.kind not in _LINE_BY_LINE:
            share = hit.score * _SHARE_PER_PROBABILITY * budget
            most = min(layout.used + share, _WHOLES_SHARE * budget)
            section = layout.section(hit)
            if not layout.add(section, most):
                layout.add([p for p in section if p.id == hit.id], most)
    for hit, at in _likeliest_lines(hits):
        if layout.used + len(hit.lines[at]) <= budget:
            near = companions(hit.chunk, hit.lines)[at]
            layout.add(_pieces(hit, near), budget)
    for line in matches:
        layout.add([line], budget)
    return list(layout.passages())


def _add_most_of(layout: Layout, hit: Hit, most: float, budget: int) -> None:
    """Add the hit's whole section, or else as much of what is around its best line as fits."""
    section = layout.section(hit)
    if hit.chunk.kind not in _LINE_BY_LINE or (hit.chunk.kind == Kind.LOG and hit.chunk.title):
        if layout.add(section, most):
            return
        own, *others = sorted(section, key=lambda piece: abs(piece.id - hit.id))
        if layout.add([own], most):
            for piece in others:
                if not layout.add([piece], most / 2):
                    break
            return
    if not layout.add(_pieces(hit, companions(hit.chunk, hit.lines)[hit.best_line]), most):
        layout.add(_pieces(hit, [hit.best_line]), budget if layout.used else float("inf"))


def _pieces(hit: Hit, places: Iterable[int]) -> list[Piece]:
    starts = {at: sum(map(len, hit.lines[:at])) for at in places}
    return [
        Piece(hit.id, start, start + len(hit.lines[at]), hit.chunk, hit)
        for at, start in starts.items()
    ]


def _matching_lines(result: Result) -> Iterator[Piece]:
    """Yield each line that holds what a look-up names."""
    if tally := result.tally:
        for hit in result.hits:
            if tally.count_in(hit.chunk.text):
                places = [at for at, line in enumerate(hit.lines) if tally.count_in(line)]
                yield from _pieces(hit, places)


def _likeliest_lines(hits: list[Hit]) -> list[tuple[Hit, int]]:
    """Order lines by their probability per byte. Those that repeat a better one come later."""
    lines = [
        (hit.score**_BREADTH * probability**_LINE_BREADTH, hit, at)
        for hit in hits
        for at, probability in enumerate(hit.line_probabilities)
    ]
    seen: Counter[bytes] = Counter()
    ranked = []
    for probability, hit, at in sorted(lines, key=lambda line: -line[0]):
        if probability < _LEAST:
            break
        look = template(hit.lines[at])
        ranked.append(
            (probability * _REPEAT ** seen[look] / (len(hit.lines[at]) + _OVERHEAD), hit, at)
        )
        seen[look] += 1
    return [(hit, at) for _, hit, at in sorted(ranked, key=lambda line: -line[0])]
