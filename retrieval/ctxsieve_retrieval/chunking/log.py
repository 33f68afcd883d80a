"""Cuts logs and test output by event, and keeps a stack trace together."""

import re
from collections.abc import Iterator

from ctxsieve_retrieval.chunking.cuts import Cut, Kind, caption
from ctxsieve_retrieval.config import Chunking

# An indented line continues an event, unless it starts with a test's tick or number.
_CONTINUATION = (
    rb"[ \t]++(?!\xe2[\x9c\x97]|(?:not )?ok |\d+\) )"
    rb"|\n|[E>] |Traceback|Caused by|During handling|The above exception|goroutine "
    rb"|[\w.$]*(?:Error|Exception)\b|[\w./*()-]+\(.*\)\n\t"
)
_EVENT = re.compile(rb"\n(?!%s)" % _CONTINUATION)
# Test runners and build tools announce a part with its name between two rules.
_BANNER = re.compile(rb"\n[=_*-]{3,200}+ ([^\n]{3,200}?) [=_*-]{3,200}(?=\n)")


def cuts(text: bytes, sizes: Chunking) -> Iterator[Cut]:
    start, title = 0, ""
    for banner in _BANNER.finditer(text):
        yield from _events(text, start, banner.start() + 1, title, sizes)
        start, title = banner.start() + 1, caption(banner[1])
    yield from _events(text, start, len(text), title, sizes)


def _events(text: bytes, start: int, end: int, title: str, sizes: Chunking) -> Iterator[Cut]:
    """Where blank lines part the text into records, those are the better places to cut."""
    while start < end:
        yield Cut(start, Kind.LOG, title)
        gap = text.find(b"\n\n", start + sizes.log // 2, min(end, start + sizes.log * 3 // 2))
        boundary = _EVENT.search(text, gap if gap >= 0 else start + sizes.log, end)
        start = boundary.end() if boundary else end
