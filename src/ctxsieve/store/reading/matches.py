"""Writes the lines that match a pattern as `grep -n` does, with their true total."""

import time
from array import array
from bisect import bisect
from collections.abc import Sequence

from ctxsieve.base.errors import UserError
from ctxsieve.store.reading import Stored
from ctxsieve.store.reading.grep import SECONDS, OutOfTime, Pattern
from ctxsieve.store.reading.listing import caption
from ctxsieve.store.wording import counted, fitting
from ctxsieve.text.budget import clip, size
from ctxsieve.text.long import LongText

_FRAME_BYTES = 170  # This holds the line of totals, and the words around the list of sources.
_OTHERS_SHARE = 8  # An eighth of a reply lists the sources that have the most matches.


class _Matches:
    """The matches among lines `first` to `last` of one text."""

    def __init__(self, pattern: Pattern, first: int = 1, last: int | None = None) -> None:
        self._pattern, self._first, self._last = pattern, first, last
        self.numbers = array("L")
        self.stopped_at = 0
        """If the time ran out, this is the first line that was not looked at."""
        self.written = first - 1
        """This is the last line that the reply shows."""
        self.lacks_context = False

    @property
    def shown(self) -> int:
        return bisect(self.numbers, self.written)

    def find(self, text: LongText, deadline: float) -> None:
        try:
            self.numbers.extend(self._pattern.lines_in(text, self._first, self._last, deadline))
        except OutOfTime as stop:
            self.stopped_at = stop.number

    def write(self, text: LongText, context: int, room: int, *, opens_reply: bool) -> list[str]:
        """Return the rows that fit. A reply shows one match in any case, so that it gets on."""
        numbers = self.numbers[: max(room, 1 if opens_reply else 0)]
        lines = _lines_near(text, numbers, context, self._first, self._last) if numbers else {}
        matching, end = set(numbers), max(lines, default=0) + 1

        def around(match: int, context: int) -> dict[int, str]:
            start = max(self.written + 1, match - context)
            return {
                n: f"{n}{':' if n in matching else '-'}{self._pattern.shortened(lines[n])}"
                for n in range(start, min(match + context + 1, end))
            }

        def cost(group: dict[int, str]) -> int:
            return sum(size(row) + 1 for row in group.values())

        rows: list[str] = []
        for match in numbers:
            group = around(match, context)
            if context and rows and group and min(group) > self.written + 1:
                group = {0: "--"} | group
            if (room := room - cost(group)) < 0:
                if rows or not opens_reply:
                    break
                left, self.lacks_context = room + cost(group), len(group) > 1
                most = bisect(range(context), left, key=lambda n: cost(around(match, n))) - 1
                group = around(match, most) or {match: f"{clip(group[match], left)}…"}
            rows += group.values()
            self.written = max(group, default=self.written)
        return rows


def in_one(
    stored: Stored, pattern: Pattern, lines: range, context: int, budget: int
) -> tuple[str, int]:
    """Return the reply, and the line to go on from if it is not complete."""
    found = _Matches(pattern, lines.start, lines[-1])
    found.find(stored.held, time.monotonic() + SECONDS)
    rows = found.write(stored.held, context, budget - _FRAME_BYTES, opens_reply=True)
    where = f" in lines {lines.start}-{lines[-1]}" if len(lines) < stored.lines else ""
    totals, has_more = _totals([found], pattern, where), found.shown < len(found.numbers)
    if has_more and not found.stopped_at:
        totals += f"; the last is line {found.numbers[-1]}"
    return "\n".join([f"[{totals}]", *rows]), found.written + 1 if has_more else found.stopped_at


def in_all(sources: Sequence[Stored], pattern: Pattern, context: int, budget: int) -> str:
    """`sources` come newest first, and so do their matches."""
    deadline, others_room = time.monotonic() + SECONDS, budget // _OTHERS_SHARE
    room = budget - _FRAME_BYTES - others_room
    results: dict[Stored, _Matches] = {}
    reply: list[str] = []
    for stored in sources:
        try:
            text = LongText.of(stored.load())
        except UserError:  # The source has gone, or is a file without text.
            continue
        results[stored] = found = _Matches(pattern)
        found.find(text, deadline)
        heading = f"[{caption(stored)}]"
        if rows := found.write(text, context, room - size(heading) - 1, opens_reply=not reply):
            reply += [heading, *rows]
            room -= size("\n".join([heading, *rows])) + 1
        if found.shown < len(found.numbers):
            room = 0  # No later match is shown, since it would hide the gap.
        if found.stopped_at:
            break
    counts = sorted(
        ((len(found.numbers), stored.name) for stored, found in results.items() if found.numbers),
        key=lambda pair: -pair[0],
    )
    is_counted = not any(found.stopped_at for found in results.values())
    where = f" in {len(counts):,} of " if counts else " in "
    where += counted(len(results if is_counted else sources), "source")
    if any(found.shown < len(found.numbers) for found in results.values()):
        most = fitting((f"{name} ({count:,})" for count, name in counts), others_room, ", ")
        names = ", ".join(most if len(most) == len(counts) else [*most, "…"])
        reply.append(f"[For more, name a source. Most matches: {names}]")
    return "\n".join([f"[{_totals([*results.values()], pattern, where)}]", *reply])


def _lines_near(
    text: LongText, numbers: Sequence[int], context: int, first: int, last: int | None
) -> dict[int, bytes]:
    """Return the lines that are within `context` of one of `numbers`, by their numbers."""
    found: dict[int, bytes] = {}
    end = numbers[-1] + context
    for start, block in text.blocks(max(first, numbers[0] - context), min(end, last or end)):
        lines, done = block.removesuffix(b"\n").split(b"\n"), start
        stop = start + len(lines)
        near = slice(bisect(numbers, start - context - 1), bisect(numbers, stop + context))
        for match in numbers[near]:
            wanted = range(max(done, match - context), min(stop, match + context + 1))
            found |= {number: lines[number - start] for number in wanted}
            done = max(done, wanted.stop)
    return found


def _totals(results: Sequence[_Matches], pattern: Pattern, where: str) -> str:
    total = sum(len(found.numbers) for found in results)
    line = counted(total, "match", "matches") + where
    if (shown := sum(found.shown for found in results)) < total:
        line += f", {shown:,} shown"
    if any(found.lacks_context for found in results):
        line += ", with the context that fits"
    if any(found.stopped_at for found in results):
        return f"Stopped after {SECONDS:.0f} s. So far {line}"
    if not total and "\\|" in pattern.text:
        line += r". As in grep -E, | separates alternatives and \| is a bar"
    return line
