"""What lines are worth for being near others: near a failure, or near the end."""

from collections.abc import Iterator

from ctxsieve.digest.signals import FAILURE, PLACE, TROUBLE, Signals, Sort
from ctxsieve.digest.weigh import COMMON, Census

NAMING = 0.75
"""Context with a larger share says which test, file or value is meant."""

_REACH = 1000  # lines; routine ones cost almost nothing, so that a huge diff is crossed
_FAINT = 0.08
_HEADING = 0.9
_HEADING_REACH = 80
_DISTANT = 0.8
_PLACE_REACH = 300
_ADJACENT = 0.3  # the next two lines belong to a finding even when every finding has such lines
_ROUTINE = 0.15
_SHARES = {Sort.PASSING: 0.05, Sort.WORDLESS: 0.25, Sort.FRAME: 0.2, Sort.SOURCE: 0.4}
_FILLER_RUN = 4  # routine lines in a row, after which no more are offered

# What remains of the strength of a walk after each of these.
_FORWARD, _BACKWARD = 0.93, 0.78  # an informative line
_BREAK = 0.7  # a sign that another block begins
_FRAME = 0.7  # one more of the user's stack frames

_TALLY = 1.1
_TALLIES = 4
_END, _END_DECAY = 0.9, 0.8
_END_FAR, _END_FAR_DECAY = 0.35, 0.975  # a failure that names itself nowhere is still near the end


def closing(census: Census, last: int) -> Iterator[tuple[int, float]]:
    """The worth of the lines that end a stream at index `last`, and of its tallies."""
    near, far, tallies = _END, _END_FAR, _TALLIES
    for index in range(last, max(last - _REACH, -1), -1):
        signals = census.lines[index].signals
        if signals.sort == Sort.BLANK:
            continue
        if signals.tally and tallies:
            tallies -= 1
            yield index, max(_TALLY * (far / _END_FAR) ** 0.2, near)
        else:
            yield index, max(near, far) * (1 if near == _END else _share(census, index))
        near *= _END_DECAY
        far *= _END_FAR_DECAY ** (0.3 if census.routine[index] else 1)
        if far < _FAINT / 4:
            return


def context(census: Census, anchor: int) -> Iterator[tuple[int, float]]:
    """The lines that explain the one at `anchor`, each with its share of the anchor's worth."""
    # What made a step exit lies above the line that says so.
    backward = _FORWARD if census.lines[anchor].signals.exit else _BACKWARD
    yield from _walk(census, anchor, 1, _FORWARD)
    yield from _walk(census, anchor, -1, backward)
    yield from _headings(census, anchor)


def _walk(census: Census, anchor: int, step: int, decay: float) -> Iterator[tuple[int, float]]:
    lines = census.lines
    origin = lines[anchor].signals
    strength, frames, filler = 1.0, 1.0, 0
    placed, parted = origin.place and not origin.library, False
    previous = origin
    for index in range(anchor + step, min(max(anchor + step * _REACH, -1), len(lines)), step):
        signals = lines[index].signals
        if signals is previous and filler > _FILLER_RUN:
            continue
        previous = signals
        if signals.sort == Sort.BLANK:
            parted = True
            continue
        if signals.sort == Sort.PASSING:
            return
        if strength < _FAINT:
            if not placed and max(origin.severity, origin.level) >= FAILURE:
                yield from _distant_place(census, index, step)
            return
        hangs = signals.indent > origin.indent or signals.values or signals.sort == Sort.FRAME
        if (parted and not hangs) or abs(lines[index].number - lines[index - step].number) > 1:
            strength *= _BREAK
        parted = False
        share = _share(census, index)
        filler = filler + 1 if share <= _ROUTINE else 0
        own_place = signals.place and not signals.library
        finding = census.routine[index] and max(signals.severity, signals.level) > PLACE
        if own_place and not placed and not finding:
            placed = True
            yield index, max(_HEADING * strength, _DISTANT)
        elif signals.sort == Sort.FRAME and not signals.library:
            frames *= _FRAME
            yield index, strength * max(frames, share)
        elif abs(index - anchor) <= 2:
            yield index, strength * max(share, _ADJACENT)
        elif filler <= _FILLER_RUN or own_place:
            yield index, strength * share
        another = signals.kind == origin.kind or (signals.place and 0 < signals.severity < TROUBLE)
        if another or _is_banner(signals):
            strength *= _BREAK
        strength *= decay ** (1 if share > 0.5 else 0.3 if filler < 2 else 0.03)


def _distant_place(census: Census, start: int, step: int) -> Iterator[tuple[int, float]]:
    """The user's own file and line, beyond a long trace through libraries."""
    lines = census.lines
    for index in range(start, min(max(start + step * _PLACE_REACH, -1), len(lines)), step):
        signals = lines[index].signals
        if signals.place and not signals.library and signals.severity <= PLACE:
            yield index, _DISTANT
            return
        if signals.sort == Sort.PASSING or _is_banner(signals):
            return


def _share(census: Census, index: int) -> float:
    """How much a line can add to its neighbour."""
    signals = census.lines[index].signals
    if signals.sort != Sort.TEXT or signals.library:
        return _SHARES[Sort.FRAME if signals.library else signals.sort]
    above = census.lines[index - 1].signals
    if above.library and above.sort == Sort.FRAME and signals.indent > above.indent:
        return _SHARES[Sort.FRAME]  # the library's own source line
    if signals.values and census.kinds[signals.kind] < 4 * COMMON:
        return 1
    if census.routine[index] or census.listed[index]:
        return _ROUTINE
    return 0.9 if signals.severity else 0.7


def _headings(census: Census, anchor: int) -> Iterator[tuple[int, float]]:
    """The lines above that the anchor hangs under: its file, its test, its suite."""
    indent, share = census.lines[anchor].signals.indent, _HEADING
    for index in range(anchor - 1, max(anchor - _HEADING_REACH, -1), -1):
        signals = census.lines[index].signals
        if signals.sort != Sort.TEXT:
            continue
        if _is_banner(signals):
            yield index, _HEADING
            return
        if signals.indent < indent and not signals.values:
            yield index, share
            indent, share = signals.indent, share * _FRAME


def _is_banner(signals: Signals) -> bool:
    return signals.sort == Sort.TEXT and signals.kind.startswith((b"___", b"---", b"==="))
