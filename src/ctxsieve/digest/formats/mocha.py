"""Mocha's spec and dot reporters, which print the tally before the failures."""

from collections.abc import Iterator

from ctxsieve.digest.format import Format, Report
from ctxsieve.digest.scanning import blocks, find, headings, javascript_failure, text, total, until

_PASSING = r"  (\d+) passing \("
_TITLE = r"  (\d+)\) "
_RESULT = r" +(?:[✔✓√-]|\d+\)) "


def read(lines: list[str]) -> Iterator[Report]:
    start = 0
    for after, passing in blocks(_PASSING, lines):
        tally = [found.string for _, found in find(r"  \d+ \w+ing\b", lines, after[:3])]
        failing, stop = total(r"(\d+) failing", " ".join(tally)), after.start + len(tally)
        problems = []
        for block, _ in list(blocks(_TITLE, lines, after))[:failing]:
            # The stack is the last of a report, whose message may have any indentation.
            stack = find(" +at ", lines, block)
            ends = find("$", lines, range(stack[0][0], block.stop)) if stack else []
            ends = ends or find(r"[^\s+-]", lines, block)
            stop = ends[0][0] if ends else block.stop
            body = text(lines, range(block.start, stop))
            named = len(until(r".*:$", body)) + 1
            name = " ".join(line.strip() for line in body[:named]).partition(") ")[2]
            problems.append(javascript_failure(range(block.start, stop), name[:-1], body[named:]))
        listed = headings(_RESULT, lines, range(start, after.start))
        yield Report(range(start, stop), problems, failing, tally, int(passing[1]), list(listed))
        start = stop


FORMAT = Format("mocha", (" passing (",), read, rf"{_RESULT}| +[․.!,]+$")
