"""A message without what varies in it: between the events of one cause, or between runs."""

from functools import lru_cache

from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.text.secrets import untagged

_CACHED = 256  # messages: most of a run's are the same few
_FORM_WORDS, _ENDING_WORDS = 10, 6

_FIELD = pattern(r"^\w+: (['\"])(.*)\1$")  # error: 'the whole message'
_VALUES = pattern(
    r"""(?<!\w)(?:'[^']*+'|"[^"]*+"|`[^`']*+[`']|‘[^’]*+’|<[^<>]*+>|\[[^\]]*+\]|\{[^}]*+\})""",
    r"(?<![\w.~-])[\w.~-]*+[/\\][^\s:]*+",  # a path
    r"\b[^\W\d]*+\d[\w.]*+",
    # An identifier, unless it is the type of an exception or a function that is called.
    r"\b(?=[A-Za-z]++[_.]\w|[a-z]++[A-Z])[\w.]++(?<!Error)(?<!Exception)(?!\()",
)
_WORD = pattern(r"\w+|[=!]=")
_INCIDENTAL = pattern(
    r"0x[\da-fA-F.]{5,}|\.\.\.[\da-fx]*+>|@[\da-f]{6,}",  # addresses, whole or cut
    r"#PID<[\d.]+>|\b[\da-f]{8}-[\da-f-]{27}|\b(?:line|port|pid|[Gg]oroutine)[ =]\d+",
    r"\d{4}-\d\d-\d\d[T ][\d:.+Z-]+|\d\d:\d\d:[\d.]+|\b\d[\d.]*+ ?(?:[mµn]?s|sec|seconds)\b",
    r"(?<=[\w\]]):\d+(?::\d+)?|(?<=\d['\"], )\d{4,5}(?=\))",  # a line of a file, or a port
    r"(?:/tmp|/var/folders)/[^\s'\"]+",
)


def form_of(message: str) -> str:
    """Equal for messages that differ only in their values."""
    return " ".join(_words(message)[:_FORM_WORDS])


def ending_of(message: str) -> str:
    """Equal for an error under whatever words its callers put in front. Empty if it is short."""
    words = _words(message)
    return " ".join(words[-_ENDING_WORDS:]) if len(words) > _ENDING_WORDS else ""


@lru_cache(_CACHED)
def _words(message: str) -> list[str]:
    plain = message.removeprefix("AssertionError: ")  # which pytest prints for only some
    return _WORD.findall(_VALUES.sub(" ", _FIELD.sub(r"\2", plain)))


@lru_cache(_CACHED)
def lasting(text: str) -> str:
    """`text` without times, ports, addresses and line numbers."""
    text = untagged(text)
    return _INCIDENTAL.sub("", text) if "/" in text or any(map(str.isdigit, text)) else text
