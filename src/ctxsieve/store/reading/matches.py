"""Writes the lines that match a pattern as `grep -n` does, with their true total."""

import time
from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import accumulate

from ctxsieve.store.reading import Stored, Unavailable
from ctxsieve.store.reading.grep import OutOfTime, Pattern
from ctxsieve.store.reading.listing import caption
from ctxsieve.store.wording import counted
from ctxsieve.text.budget import clip, size

SECONDS = 10.0  # One pattern may take this long.
_FRAME_BYTES = 170  # This holds the line of totals, and the words around the list of sources.
_OTHERS_SHARE = 8  # An eighth of a reply lists the sources that have the most matches.


@dataclass
class _Found:
    stored: Stored
    total: int = 0
    shown: int = 0
    last: int = 0
    rows: list[str] = field(default_factory=list)
    resume: int = 0
    """This is the first line that was not shown or not looked at, if there is one."""
    is_counted: bool = True
    lacks_context: bool = False


def in_one(
    stored: Stored, pattern: Pattern, lines: range, context: int, budget: int
) -> tuple[str, int]:
    """Return the reply, and the line to go on from if it is not complete."""
    deadline, room = time.monotonic() + SECONDS, budget - _FRAME_BYTES
    found = _scan(stored, pattern, lines, context, room, deadline, opens_reply=True)
    where = f" in lines {lines.start}-{lines[-1]}" if 0 < len(lines) < stored.lines else ""
    totals = _totals([found], pattern, found.is_counted, where)
    if found.is_counted and found.shown < found.total:
        totals += f"; the last is line {found.last}"
    return "\n".join([f"[{totals}]", *found.rows]), found.resume


def in_all(sources: Sequence[Stored], pattern: Pattern, context: int, budget: int) -> str:
    """`sources` come newest first, and so do their matches."""
    deadline, others_room = time.monotonic() + SECONDS, budget // _OTHERS_SHARE
    room = budget - _FRAME_BYTES - others_room
    results: list[_Found] = []
    reply: list[str] = []
    for stored in sources:
        heading = f"[{caption(stored)}]"
        with suppress(Unavailable):
            left = room - size(heading) - 1
            found = _scan(stored, pattern, None, context, left, deadline, opens_reply=not reply)
            results.append(found)
            if found.rows:
                reply += [heading, *found.rows]
                room -= size("\n".join([heading, *found.rows])) + 1
            if found.shown < found.total:
                room = 0  # No later match is shown, since it would hide the gap.
            if not found.is_counted:
                break
    is_counted = all(found.is_counted for found in results)
    holding = [found for found in results if found.total]
    where = f" in {len(holding):,} of " if holding else " in "
    where += counted(len(results if is_counted else sources), "source")
    totals = _totals(results, pattern, is_counted, where)
    if any(found.shown < found.total for found in holding):
        reply.append(_by_source(holding, others_room))
    return "\n".join([f"[{totals}]", *reply])


def _by_source(holding: Sequence[_Found], room: int) -> str:
    named: list[str] = []
    for found in sorted(holding, key=lambda found: -found.total):
        entry = f"{found.stored.name} ({found.total:,})"
        if (room := room - size(entry) - len(", ")) < 0:
            named.append("…")
            break
        named.append(entry)
    return f"[For more, name a source. Most matches: {', '.join(named)}]"


def _scan(
    stored: Stored,
    pattern: Pattern,
    lines: range | None,
    context: int,
    room: int,
    deadline: float,
    *,
    opens_reply: bool,
) -> _Found:
    """Count all matches among `lines`, and write out the first as far as `room` goes.

    A reply's first match is shown in any case, or reading could not make progress.
    """
    found = _Found(stored)
    first, last = (1, None) if lines is None else (lines.start, lines.stop - 1)
    numbers: list[int] = []
    try:
        for number in matching_lines(stored, pattern, first, last, deadline):
            found.total, found.last = found.total + 1, number
            if len(numbers) < room:
                numbers.append(number)
    except OutOfTime as stop:
        found.is_counted, found.resume = False, stop.number
    if not numbers:
        return found

    texts = _lines_near(stored, numbers, context, first, last)
    matching, written = set(numbers), first - 1

    def row(number: int) -> str:
        line = pattern.shortened(texts[number].decode("utf-8", "replace"))
        return f"{number}{':' if number in matching else '-'}{line}"

    end = max(texts, default=0) + 1
    for number in numbers:
        start = max(written + 1, number - context)
        around = range(start, min(number + context + 1, end))
        rows = ["--"] if context and found.rows and start > written + 1 else []
        rows += map(row, around)
        cost = sum(size(each) + 1 for each in rows)
        if cost > room and (found.rows or not opens_reply):
            break
        if cost > room:
            found.lacks_context = len(around) > 1
            around, rows = _nearest(dict(zip(around, rows, strict=True)), number, room)
        found.rows += rows
        room, written = room - cost, max(written, around.stop - 1)
    found.shown = sum(number <= written for number in numbers)
    if found.shown < found.total:
        found.resume = written + 1
    return found


def matching_lines(
    stored: Stored, pattern: Pattern, first: int, last: int | None, deadline: float
) -> Iterator[int]:
    previous = 0
    for start, block in stored.blocks(first, last):
        for number in pattern.matches(block, start, deadline):
            if number > previous:  # A line of many megabytes lies in several blocks.
                yield (previous := number)


def _lines_near(
    stored: Stored, numbers: Sequence[int], context: int, first: int, last: int | None
) -> dict[int, bytes]:
    """Return the lines that are within `context` of one of `numbers`, by their numbers."""
    texts: dict[int, bytes] = {}
    for start, block in stored.blocks(max(first, numbers[0] - context), last):
        if start > numbers[-1] + context:
            break
        stop = start + block.count(b"\n", 0, -1) + 1
        if near := [each for each in numbers if start - context <= each < stop + context]:
            lines = block.split(b"\n", min(stop, near[-1] + context + 1) - start)
            done = start
            for match in near:
                wanted = range(max(done, match - context), min(stop, match + context + 1))
                texts |= {number: lines[number - start] for number in wanted}
                done = max(done, wanted.stop)
    return texts


def _nearest(rows: Mapping[int, str], match: int, room: int) -> tuple[range, list[str]]:
    """Return the rows around `match` that fit, and their numbers."""
    if size(rows[match]) > room:
        return range(match, match + 1), [f"{clip(rows[match], room)}…"]
    by_distance = sorted(rows, key=lambda number: abs(number - match))
    costs = list(accumulate(size(rows[number]) + 1 for number in by_distance))
    kept = sorted(by_distance[: bisect(costs, room + 1)])
    return range(kept[0], kept[-1] + 1), [rows[number] for number in kept]


def _totals(results: Sequence[_Found], pattern: Pattern, is_counted: bool, where: str) -> str:
    total, shown = sum(found.total for found in results), sum(found.shown for found in results)
    line = counted(total, "match", "matches") + where
    if shown < total:
        line += f", {shown:,} shown"
    if any(found.lacks_context for found in results):
        line += ", with the context that fits"
    if not is_counted:
        return f"Stopped after {SECONDS:.0f} s. So far {line}"
    if not total and "\\|" in pattern.text:
        line += r". As in grep -E, | separates alternatives and \| is a bar"
    return line
