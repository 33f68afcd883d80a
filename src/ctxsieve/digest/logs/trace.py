"""Picks from the lines that continue a log's record: a stack trace, or a failed statement."""

from itertools import takewhile

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import continues, time_of

TRACE_LINES = 200
_SHOWN_LINES = 2


def telling_lines(lines: Lines, number: int) -> list[int]:
    """Of the trace of this line, those nearest to the fault in the project's own code."""
    below = _trace(lines, number, step=1)
    if "Traceback" in next(iter(below.values()), ""):
        return []  # Python names the error under its frames, and that line is a kind of its own
    above = _trace(lines, number, step=-1)
    is_python = any(' File "' in text for text in list(above.values())[:3])
    if is_python and not time_of(text_of(lines, number)):
        below = {at: text for at, text in above.items() if ' File "' in text}
    own = [at for at, text in below.items() if _tells(text)]
    return sorted(own[:_SHOWN_LINES])


def is_wrapper(lines: Lines, number: int) -> bool:
    """Whether this line names an exception that only passes on a deeper one."""
    trace = _trace(lines, number, step=1)
    following = max(trace, default=lines.total) + 1
    return following <= lines.total and b"Caused by: " in lines[following]


def _tells(text: str) -> bool:
    words = text.rpartition(" | ")[2].strip()
    is_filler = words.startswith(("...", "[stacktrace]")) or words.endswith("{main}")
    return any(map(str.isalpha, words)) and not (is_filler or in_library(words))


def _trace(lines: Lines, number: int, step: int) -> dict[int, str]:
    numbers = range(number + step, number + step * TRACE_LINES, step)
    texts = ((at, text_of(lines, at)) for at in numbers if 0 < at <= lines.total)
    return {at: text for at, text in takewhile(lambda x: continues(x[1]), texts) if text.strip()}
