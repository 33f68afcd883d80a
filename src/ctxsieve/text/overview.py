"""The reply for a text that is too long for a digest: its start, its alarming lines and its end."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from ctxsieve.text.budget import clip, size
from ctxsieve.text.long import LongText

_FIRST_LINES, _LAST_LINES = 3, 15
_LINE_BYTES = 200
_EXAMINED_LINES = 20  # for each word in each block, so that a flood of errors costs little time
_MOST_KINDS = 200


def overview(text: LongText, words: Sequence[str], status: str, follow_up: str, budget: int) -> str:
    """Counts `words` in all of the text, and quotes the first of each kind of line with one."""
    counts: Counter[str] = Counter()
    kinds: dict[bytes, tuple[int, bytes]] = {}
    for first, block in text.blocks():
        lowered = block.lower()
        for word in words:
            if found := lowered.count(word.encode()):
                counts[word] += found
                for at, line in islice(_lines_with(word.encode(), lowered, block), _EXAMINED_LINES):
                    kind = line.translate(None, b"0123456789")
                    if kind not in kinds and len(kinds) < _MOST_KINDS:
                        kinds[kind] = first + block.count(b"\n", 0, at), line

    extent = f"{text.lines:,} lines, {len(text):,} B: too long for a digest or a search"
    heading = f"[{'; '.join(filter(None, (status, extent, follow_up)))}]"
    tally = ", ".join(f'"{word}" {count:,}' for word, count in counts.most_common())
    mentions = f"[Occurrences in any case: {tally or 'none of ' + ', '.join(words)}]"
    room = budget - size(f"{heading}\n{mentions}\n")
    ending = _numbered(text, max(1, text.lines - _LAST_LINES + 1), text.lines)
    shown = _fitting(ending[::-1], room // 3)
    shown |= _fitting(_numbered(text, 1, _FIRST_LINES), room // 6)
    shown |= _fitting(sorted(kinds.values()), room - sum(size(row) + 1 for row in shown.values()))
    return "\n".join([heading, mentions, *(shown[number] for number in sorted(shown))])


def _lines_with(word: bytes, lowered: bytes, block: bytes) -> Iterator[tuple[int, bytes]]:
    """Where `word` occurs, and the start of its line or, in a long line, the text around it."""
    end = 0
    while (at := lowered.find(word, end)) >= 0:
        start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at) + 1 or len(block)
        near = max(start, at - _LINE_BYTES // 2)
        line = block[near : min(end, near + _LINE_BYTES + 1)].removesuffix(b"\n")
        yield at, line if near == start else "…".encode() + line


def _numbered(text: LongText, first: int, last: int) -> list[tuple[int, bytes]]:
    lines: dict[int, bytes] = {}
    for start, block in text.blocks(first, last):
        for number, line in enumerate(block.removesuffix(b"\n").split(b"\n"), start):
            lines.setdefault(number, line[: _LINE_BYTES + 1])
    return list(lines.items())


def _fitting(lines: list[tuple[int, bytes]], room: int) -> dict[int, str]:
    """As many of `lines` as fit, each as `grep -n` would print it."""
    rows = {}
    for number, line in lines:
        content = clip(line.decode("utf-8", "ignore"), _LINE_BYTES)
        row = f"{number}:{content}…" if len(line) > _LINE_BYTES else f"{number}:{content}"
        if (room := room - size(row) - 1) < 0:
            break
        rows[number] = row
    return rows
