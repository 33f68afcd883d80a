"""What can be told of a single value: its outline, whether it is blank or alarming, its start."""

import re
from collections.abc import Collection, Sequence

from ctxsieve.text.budget import clip

BLANKS = frozenset(
    ["", "-", "--", "–", "—", "?", "null", "NULL", "None", "<none>", "NaN", "nan"]
    + [mark for word in ("n/a", "na", "#n/a") for mark in (word, word.upper())]
)
VALUE_BYTES = 60

_READ_CHARS = 200  # a longer value is judged by its start
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_GRAVE_WORD = (
    r"(?<!no )(?<!\b0 )(?<![a-z/.-])(?:fail|error|fatal|panic|crash|critical|unhealthy|restarting"
    r"|oomkill|evicted|notready|denied|refused|timeout|timed out|exception)"
    r"(?!\w*\W{1,3}(?:0|false|null|none)\b)"
)
_GRAVE_AS_WRITTEN = (
    r"[A-Za-z](?:Error|Exception|BackOff|Failed|-fail)\b|exited with code [1-9]"
    r'|UNMET (?!OPT)| invalid: "'  # npm ls
)


def outlines_of(values: Sequence[str]) -> list[str]:
    """The values with every digit written as 0. A column has far fewer outlines than values."""
    joined = "\0".join(values).encode("utf-8", "replace")
    outlines = joined.translate(_ZEROS).decode().split("\0")
    if len(outlines) == len(values):
        return outlines
    return outlines_of([value.replace("\0", "?") for value in values])


def pattern_of(outline: str) -> str:
    """`Exited (#) # hours ago`."""
    return re.sub("0+", "#", brief(outline, _READ_CHARS)) if outline else ""


def is_grave(text: str) -> bool:
    """Whether it speaks of a failure, as `errors=0` and `no errors` do not."""
    text = text[:_READ_CHARS]
    return bool(re.search(_GRAVE_WORD, text.lower()) or re.search(_GRAVE_AS_WRITTEN, text))


def shared_folder(names: Collection[str]) -> str:
    """What all of several names start with, up to a slash."""
    folder, last = min(names, default=""), max(names, default="")
    while folder and not (folder.endswith("/") and last.startswith(folder)):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    return folder * (len(names) > 1)


def brief(value: str, width: int = VALUE_BYTES) -> str:
    """`value` on one line, in about `width` bytes."""
    kept = clip(value[:width], width)
    return kept.replace("\n", "\\n") + "…" * (len(kept) < len(value)) or '""'
