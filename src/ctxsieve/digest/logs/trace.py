"""Picks from the lines that continue a log's record: a stack trace, or a failed statement."""

import re
from itertools import takewhile

from ctxsieve.digest.data.excerpts import text_of
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import continues, time_of

TRACE_LINES = 200
_MESSAGE_LINES, _BANNER_LINES, _BANNER_WORDS = 6, 10, 5
_FRAME_BYTES = 2000
_PATH_START = rb'(?<![^\s"(])[^\s"(]{12,300}(?=(?:[\\/]++[^\\/\s"]++){2})'


def telling_lines(lines: Lines, number: int) -> list[int]:
    """Of this line's trace, the lines in the project's own code, nearest to the fault first."""
    below = _trace(lines, number, step=1)
    above = _trace(lines, number, step=-1)
    is_python = any(' File "' in text for text in above.values())
    if is_python and not time_of(text_of(lines, number)):
        below = {at: text for at, text in above.items() if ' File "' in text}
    elif "Traceback" in next(iter(below.values()), ""):
        return []  # Python names the error under its frames, and that line is a kind of its own
    elif not below and text_of(lines, number).rstrip().endswith(":"):
        return _sentence_below(lines, number)
    return [at for at, text in below.items() if _tells(text)]


def _sentence_below(lines: Lines, number: int) -> list[int]:
    """A record may have its message on later lines, under a banner."""
    numbers = range(number + 1, min(number + _BANNER_LINES, lines.total) + 1)
    own = takewhile(lambda at: not time_of(text_of(lines, at)), numbers)
    return [at for at in own if len(text_of(lines, at).split()) > _BANNER_WORDS][:1]


def short_frame(line: bytes) -> bytes:
    """Without its indentation, and with only the end of a long path."""
    return re.sub(_PATH_START, "…".encode(), line[:_FRAME_BYTES].strip(), count=1)


def is_wrapper(lines: Lines, number: int) -> bool:
    """Whether this line names an exception that another of the same trace tells better."""
    if any(b"the direct cause of" in x for x in lines.between(number, number + _MESSAGE_LINES)):
        return True
    trace = _trace(lines, number, step=1)
    following = max(trace, default=lines.total) + 1
    return following <= lines.total and b"Caused by: " in lines[following]


def _tells(text: str) -> bool:
    words = text.rpartition(" | ")[2].strip()
    is_filler = words.startswith(("...", "[stacktrace]", "░░", "-- ")) or words.endswith("{main}")
    return any(map(str.isalpha, words)) and not (is_filler or in_library(words))


def _trace(lines: Lines, number: int, step: int) -> dict[int, str]:
    numbers = range(number + step, number + step * TRACE_LINES, step)
    texts = ((at, text_of(lines, at)) for at in numbers if 0 < at <= lines.total)
    return {at: text for at, text in takewhile(lambda x: continues(x[1]), texts) if text.strip()}
