"""The reply for a text that is too long for a digest: its start, its alarming lines and its end."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice, zip_longest

from ctxsieve.text.budget import size
from ctxsieve.text.long import LongText

_FIRST_LINES, _LAST_LINES = 3, 15
_LINE_BYTES = 200
_EXAMINED_LINES = 20  # This limit, for each word in each block, keeps a flood of errors cheap.
_MAX_KINDS = 200


def overview(text: LongText, words: Sequence[str], status: str, follow_up: str, budget: int) -> str:
    """Counts `words` in all of the text, and quotes the first of each kind of line with one."""
    counts: Counter[str] = Counter()
    kinds: dict[str, tuple[int, str]] = {}
    for first, block in text.blocks():
        lowered = block.lower()
        counts += Counter({word: lowered.count(word.encode()) for word in words})
        for word in counts:
            # The search goes on after the line, so that one long line cannot use up the count.
            for found in islice(re.finditer(word.encode() + b".*", lowered), _EXAMINED_LINES):
                line = _line_around(block, *found.span())
                kind = re.sub(r"\d+", "", line)
                if kind not in kinds and len(kinds) < _MAX_KINDS:
                    kinds[kind] = first + block.count(b"\n", 0, found.start()), line

    extent = f"{text.lines:,} lines, {len(text):,} B: too long for a digest or a search"
    tally = ", ".join(f'"{word}" {count:,}' for word, count in counts.most_common())
    heading = f"[{'; '.join(filter(None, (status, extent, follow_up)))}]\n"
    heading += f"[Occurrences in any case: {tally or 'none of ' + ', '.join(words)}]"
    groups = (
        _numbered(text, text.lines - _LAST_LINES + 1, text.lines)[::-1],
        sorted(kinds.values()),
        _numbered(text, 1, _FIRST_LINES),
    )
    # The groups take turns, so that each gets some of a small budget.
    rows: dict[int, str] = {}
    room = budget - size(heading)
    for number, line in filter(None, chain.from_iterable(zip_longest(*groups))):
        if number not in rows and (room := room - size(row := f"\n{number}:{line}")) >= 0:
            rows[number] = row
    return heading + "".join(rows[number] for number in sorted(rows))


def _line_around(block: bytes, at: int, end: int) -> str:
    """Returns the line of `block` that ends at `end`, or of a long one the part around `at`."""
    start = block.rfind(b"\n", 0, at) + 1
    near = max(start, at - _LINE_BYTES // 2)
    part = block[near : min(end, near + _LINE_BYTES)].decode("utf-8", "ignore")
    return ("…" if near > start else "") + part + ("…" if near + _LINE_BYTES < end else "")


def _numbered(text: LongText, first: int, last: int) -> list[tuple[int, str]]:
    lines: dict[int, str] = {}
    for start, block in text.blocks(first, last):
        for number, line in enumerate(block.removesuffix(b"\n").split(b"\n"), start):
            lines.setdefault(number, _line_around(line, 0, len(line)))
    return list(lines.items())
