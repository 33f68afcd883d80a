"""Finds the time and the level of a log's line, wherever its format puts them."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from time import gmtime, strftime
from typing import NamedTuple

from ctxsieve.digest.data.values import is_grave

FATAL, ERROR, WARNING, SUSPECT, ROUTINE = range(5)
"""Ranks, gravest first. A suspect line has a routine level, but speaks of a failure."""

_HEADER_CHARS = 160  # a time or a level after these is part of the message
_CLOCK = r"\d\d?:(?(day)\d\d?:\d\d?|\d\d:\d\d)"
_DAY = r"(?:\d\d[ /-])?[A-Z][a-z]{2}[ /-] ?\d\d?(?:\d\d)?|\d{2,4}[-/.]\d\d?(?:[-/.]\d{1,4})?|\d{8}"
_TIME = (
    r"(?<![\w.:])(?<!\d-)"  # not within a file's name
    rf"(?:(?:[A-Z][a-z]{{2}},? )?(?P<day>{_DAY})(?:[ T:_-]| - ))?(?P<clock>{_CLOCK})"
    r"(?:[.,:]\d+)?(?P<noon> [AP]M)?(?:Z| ?[-+]\d\d:?\d\d| UTC| 20\d\d\b)?"
    r"|^\d{6} \d{6}\b|(?<=[se]\":)(?P<epoch>1\d{9})(?:\d{3}|\.\d+)?\b"
)
_TIME_KEY = r'"(?:@?time(?:stamp)?|ts|asctime)":'
_RANKS = {
    FATAL: "fatal panic critical crit emergency emerg alert ftl 致命",
    ERROR: "error err severe erro fehler erreur ошибка 严重 错误 重大 エラー 심각 오류",
    WARNING: "warning warn wrn warnung предупреждение 警告 경고",
    ROUTINE: "info notice debug trace log note success silly verbose fine inf dbg"
    " 信息 调试 情報 정보",
}
_RANK_OF = {word: rank for rank, words in _RANKS.items() for word in words.split()}
_RANK_OF |= {"f": FATAL, "e": ERROR, "w": WARNING, "i": ROUTINE, "d": ROUTINE, "v": ROUTINE}
_RANK_OF |= {"60": FATAL, "50": ERROR, "40": WARNING}
_NAMED_LEVEL = r'(?:[lL]evel(?:name)?|lvl|severity)"?[=:] ?"?(\w+)'
_BARE_LEVEL = (
    r"(?<![\w/.=])(?<!Exception: )([A-Z]{3,8})(?![\w.=])"  # ERROR
    r"|\.([A-Z]{4,9}): "  # production.ERROR:
    r"|[\[<](?:\w+:)?([A-Za-z]{3,8}) *[]>]"  # [error], [core:warn]
    r"|[\dZ\]],? +([A-Z]?[a-z]{3,8})(?::| {2}|\t)"  # 10:15:01 error:
    r"|^([FEWI])\d{4} |\d ([FEWIDV])[ /]\w"  # Kubernetes, Android
)
_FOREIGN_LEVEL = r"(?<![^\s\[])([^\W\x00-\x7f]{2,14})[\s:：\]]"
_STATUS = r'(?:" |status=|status"?: ?|Code":)([45]\d\d)\b'
_RAISED = r"(?:[\w.-]+ +\| )?(?:[a-z_]\w*\.)+[A-Z][\w.]*: "  # app.models.Cart.DoesNotExist:
_WARNS = r"(?i)\bwarn(?:ing)?\b|[a-z]Warning:"
_SERVED = r' HTTP/[\d.]+" \d'
_DEATH = (
    r"(?i)panic|(?<!not |non-)fatal|seg(?:mentation )?fault|out of memory"
    r"|oom.?kill(?!er \w+abled)|core dumped"
)
_FRAME = (
    r'\s(?:\sat |\sFile ")|\tat |Traceback \(most|[ :](?:DETAIL|HINT|STATEMENT|CONTEXT):  '
    r'|^(?:#\d+ (?:.*\(\d+\): |\[internal f|\{main)|\[stacktrace|\[previous exception|"\})'  # PHP
    r"|The above exception was|During handling of the above"
    r"|^(?:░░|-- )|\] #011"  # journalctl's own words, and a tab as syslog writes it
)
_INDENTED = r"(?:[\w.-]+ +\| )?(?:\s|$)|[\w.-]+ +\|$"  # also after Compose's name of a service
_EXCEPTION = r"\s(?:Caused by: |(?:[a-z]\w*\.)+[A-Z]\w*(?:Exception|Error)(?::|$))"

# Where a digit decides a line's rank: an HTTP status, or a level written as a number.
_CODES = {
    b'" ': rb"[45]\d\d",
    b"status": rb'(?:=|"?: ?)[45]\d\d',
    b'Code":': rb"[45]\d\d",
    b'"level":': rb"[456]0",
}
_DIGITS_AS_LETTERS = bytes.maketrans(b"0123456789", b"GHIJKLMNOP")  # which grouping keeps
_NAMED_WORD = rb"%b(?<!evel%b)(?<!lvl%b)(?<!rity%b)(?<!lname%b)(?!fail|err)[\w-]++(?=%b)"


class Level(NamedTuple):
    rank: int
    word: str
    """As the line spells it; empty if it names none."""
    status: str = ""
    """An HTTP status of failure. Each is a kind of its own, with its own span of time."""


class Time(NamedTuple):
    start: int
    end: int
    day: str
    clock: str
    sorts_as_text: bool

    def __str__(self) -> str:
        return f"{self.day} {self.clock}".strip()


def time_of(line: str) -> Time | None:
    key = line.startswith("{") and re.search(_TIME_KEY, line)
    start = key.start() if key else 0
    if not (match := re.compile(_TIME).search(line, start, start + _HEADER_CHARS)):
        return None
    if match["epoch"]:
        day, clock = strftime("%Y-%m-%d %H:%M:%SZ", gmtime(int(match["epoch"]))).split()
    else:
        day, clock = match["day"] or "", (match["clock"] or match[0]) + (match["noon"] or "")
    is_iso = len(day) == len("2027-01-02") and day[:4].isdigit() and clock[2:6:3] == "::"
    return Time(*match.span(), day, clock, is_iso and not match["noon"])


def is_of_fields(line: str) -> bool:
    """Whether it is JSON or logfmt."""
    return '{"' in line[:_HEADER_CHARS] or "msg=" in line


def named_level(line: str) -> Level | None:
    named = islice(_words(_NAMED_LEVEL, line), 1)
    bare = _words(_BARE_LEVEL, line[:_HEADER_CHARS])
    if not line.isascii():
        bare = chain(bare, islice(_words(_FOREIGN_LEVEL, line[:_HEADER_CHARS]), 1))
    # A message may mention a level too. In a line made of fields, it may even come first.
    for word in chain(named, bare) if is_of_fields(line) else chain(bare, named):
        if word.lower() in _RANK_OF:
            return Level(_RANK_OF[word.lower()], word)
        if word == "http" and '"http"' in line:  # winston's, though as a bare word it is none
            return Level(ROUTINE, word)
        if word in ("10", "20", "30") and is_of_fields(line):
            return Level(ROUTINE, "")  # these are not told apart, so they are not counted
    return None


def _words(pattern: str, text: str) -> Iterator[str]:
    for match in re.finditer(pattern, text):
        yield match[match.lastindex or 0]


def sorting_key(block: bytes) -> bytes:
    """The lines with what decides their rank made plain, and named values such as ids blanked."""
    has_quotes = b'"' in block  # one byte is found many times as fast as two
    for sign, code in _CODES.items():
        if (has_quotes or b'"' not in sign) and sign in block:
            block = re.sub(sign + code, lambda x: x[0].translate(_DIGITS_AS_LETTERS), block)
    for sign, end in [(b"=", rb"\s")] + [(b'":"', b'"'), (b'": "', b'"')] * has_quotes:
        if sign in block:
            block = re.sub(_NAMED_WORD % (*[sign] * 5, end), sign + b"_", block)
    return block


def is_frame(line: str) -> bool:
    return bool(re.search(_FRAME, line))


def continues(line: str) -> bool:
    """Whether the line is part of the record above it, as a frame of a stack trace is."""
    if is_frame(line):
        return True
    if not re.match(_INDENTED, line):
        return False
    return not (named_level(line) or time_of(line) or re.search(_EXCEPTION, line))


def level_of(line: str) -> Level | None:
    """None for a line that continues a record."""
    if continues(line):
        return None
    level = named_level(line)
    if level and level.rank < ROUTINE:
        return level
    word = level.word if level else ""
    if status := re.search(_STATUS, line):
        return Level(ERROR if status[1][0] == "5" else SUSPECT, word, status[1])
    if re.search(_SERVED, line):  # words in its address say nothing
        return Level(ROUTINE, word)
    if not level and re.search(_DEATH, line):
        return Level(FATAL, word)
    if is_grave(line) or (not level and re.match(_RAISED, line)):
        return Level(SUSPECT if level else ERROR, word)
    return Level(WARNING if not level and re.search(_WARNS, line) else ROUTINE, word)
