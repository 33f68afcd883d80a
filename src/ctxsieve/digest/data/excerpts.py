"""Ways to spend a page on the text's own lines."""

from collections.abc import Iterable

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page

_PROBES, _JITTER = 24, 13
_READ_BYTES = 2000
_END_SHARE = 0.15  # a text's end often holds its conclusion, but it is read from the top
_MARKER_BYTES = 60  # the gap markers around a quote


class Prose:
    """A text with no structure to go by."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        if not wish.essentials:
            quote_ends(page, 1, self._lines.total)


def probes(lines: Lines, *, whole: bool = False) -> list[str]:
    """Lines from all over the text, from its first. Even steps could fall in with its records'."""
    step = lines.total // _PROBES + 1
    starts = enumerate(range(1, lines.total + 1, step))
    numbers = [min(start + at * at % _JITTER % step, lines.total) for at, start in starts]
    return [lines[n].decode("utf-8", "replace") if whole else text_of(lines, n) for n in numbers]


def text_of(lines: Lines, number: int) -> str:
    """As much of a line as it takes to tell what it is."""
    return lines[number][:_READ_BYTES].decode("utf-8", "replace")


def numbered(lines: Lines, number: int, width: int = WIDTH) -> str:
    """A line as `grep -n` prints it, which is cheaper than marking the gaps around it."""
    return f"{number}: {shorten(lines[number], width)}"


def quote_ends(page: Page, first: int, last: int, width: int | None = None) -> None:
    """Spends what is left of the page on the start and the end of these lines.

    Long lines are cut to `width`, unless they are too few to fill the page like that.
    """
    if first > last:
        return
    width = max(width or page.room, page.room // (last - first + 1))
    ending = _fitting(page, range(last, first, -1), int(page.room * _END_SHARE), width)
    if ending:
        page.quote(last - ending + 1, last, width)
    opening = _fitting(page, range(first, last + 1), page.room - _MARKER_BYTES, width)
    while opening and not page.quote(first, first + opening - 1, width):
        opening = opening * 9 // 10
    if page.room > WIDTH:  # the next line is long, and its start is better than nothing
        for share in (0.95, 0.75):
            if page.quote(first + opening, width=int(page.room * share) - 2 * _MARKER_BYTES):
                break


def _fitting(page: Page, numbers: Iterable[int], room: int, width: int) -> int:
    count = 0
    for number in numbers:
        room -= min(len(page.lines[number]), width + _MARKER_BYTES) + 1
        if room < 0:
            break
        count += 1
    return count
