"""What one line says about itself, in the conventions that most tools share."""

from enum import Enum, IntEnum, auto
from typing import NamedTuple

from ctxsieve.digest.runs.counts import is_tally
from ctxsieve.digest.runs.gutters import unwrapped
from ctxsieve.digest.runs.patterns import DIGITS, Openings, pattern
from ctxsieve.digest.runs.places import Place, find_place
from ctxsieve.digest.runs.titles import Title, read_title


class Role(Enum):
    TEXT = auto()
    BLANK = auto()
    FILLER = auto()  # rules, carets, and labels such as "Stack trace:"
    SOURCE = auto()  # quoted code
    FRAME = auto()  # a place, with at most a function's name
    TITLE = auto()  # names a test that failed
    START = auto()  # names a test that begins
    PASS = auto()  # or a skip
    HEADING = auto()  # of another part of the output
    TALLY = auto()
    EXIT = auto()  # a step ended with a status other than 0


class Gravity(IntEnum):
    CALM = 0
    TROUBLE = 1  # "cannot", "expected": often a message, sometimes just a test's name
    WARNING = 2
    ERROR = 3


class Line(NamedTuple):
    role: Role
    text: str = ""
    """Without its gutter and indentation."""
    indent: int = 0
    place: Place | None = None
    gravity: Gravity = Gravity.CALM
    level: str = ""
    """What its gutter calls it. A wrapper may repeat that on every line."""
    title: Title | None = None


RAISED = "e"
"""The level of a line that pytest marks as part of an exception."""

ARROWS = ("--> ", "┌─", "╭─", ",-[")
"""Point from a message to its place, on the next line."""

PANIC = " panicked at "
"""Stands in a line that gives the place of the message below it."""

EXCEPTION = pattern(
    r"(?:(?:Caused by|error|Uncaught|Unhandled exception\.|Exception in thread \S+|=>):? '?)?"
    r"[\w.:$\\]*(?:Error|Exception|Failure|Exit|Interrupt)(?: \[\w+\])?(?: ?:| \{|$)",
    r"panic:",
    r"\*\* \([\w.]+\)",  # ** (KeyError)
)
"""Matches the type of an exception at the start of a line."""

STEMS = (
    *("error", "err!", "fail", "fatal", "panic", "exception", "traceback", "critical", "severe"),
    *("warn", "deprecat", "exit", "killed", "abort", "segmentation", "undefined", "not "),
    "invalid",
)
"""In lower case, nearly every warning or error holds one of these."""

_HEAD_BYTES, _TAIL_BYTES = 450, 150  # of a longer line, the two ends are read
_FRAME_WORDS = 3  # before its place: a function's name, perhaps with "async" or "new"
_STROKES = " \t^~|-_=*+?#.>{}[](),;:`─━│⎯═╭╰╵·"

_LABELS = (
    *("stack:", "stacktrace:", "stack trace:", "stack backtrace:", "stack traceback:"),
    *("message:", "error message:", "failures:", "✖ failing tests:"),
)
_FILLER = Openings(
    ("Ff", r"(?i:failed \w+:$)"),
    ("⎯", r"⎯+\["),
    ("1", r"1\.\.\d+$"),
    (".", r"\.\.\. \d+ more"),
    ("n", r"note: (?:run with|Some details)|name: \W?(?:Assertion)?Error\W?$"),
    # The legend of a diff.
    ("-+", r"[-+]{1,3} (?i:expected|actual|received|snapshot)(?: +[-+] \w+)?$"),
    ("@UF", r"@@ .*@@$|Use -v |Full diff:"),
)
_TAP_FIELDS = (
    *("duration_ms", "failureType", "type", "operator", "stack", "generatedMessage"),
    *("severity", "compare", "code", "message", "at", "diff", "line", "column"),
)
_IDLE_FIELD = pattern(  # of a TAP report, saying nothing of the cause
    r"(?!code|message|at|diff|line|column)\w+: \S+$|code: '\w+',?$",
    r"message: failed$|(?:at|diff):(?: \|)?$|(?:line|column): \d+$",
)
_SOURCE_MARKS = ("| ", "│ ", ":  ", ">   ", "Failure/Error:")
_SOURCE = Openings(
    (DIGITS + ">❯➜", r"\D? *\d+(?: +\d+)? *(?:\||│|▕)"),  # > 12 | total()
    (DIGITS, r"0\d\d(?: |$)"),  # of a doctest
    (DIGITS, r"\d+ [-+](?:  |$)"),  # a suggested fix
    ("=", r"=> +\d+: "),
    ("c", r"code: {1,2}\w"),
)
_NUMBERED = Openings((DIGITS, r"\d+:(?: |$)"))  # indented, it is code or a function in a trace
_START = Openings(
    ("=", r"=== (?:RUN|CONT|NAME|PAUSE)(?: +|$)"),
    ("[#S▶", r"(?:\[ RUN +\]|# Subtest:|Start +\d+:|▶)(?: +|$)"),
)
_HEADING = Openings(
    ("=", r"={3,}+ .+ ={3,}$"),
    ("⎯", r"⎯{3,}+ .+ ⎯{3,}$"),
    ("$#", r"\$ \S|##\[(?:end)?group\]"),  # a step of a CI job
    ("t", r"travis_\w+:|test at \S+$"),
    ("T", r"There w\w+ \d+ (?:error|failure)s?:$"),
    ("[", r"\[[-=]{5,}\] "),
)
_PASS_MARKS = (*"✓✔√✅○↓﹣", "[pass] ", "(pass) ", "(skip) ", "(todo) ")
_PASS_FIRST = Openings(
    (
        "-[oOPSX",
        r"(?:--- |\[ *)?(?:ok|OK|PASS(?:ED)?|SKIP(?:PED)?|XFAIL|Passed|Skipped)"
        r"(?:$|[\s:\]](?!in:|:?=))",
    ),
    (DIGITS, r"\d+\) Skipped:$"),
)
_PASS_LAST = pattern(
    r"(?: (?:PASSED|SKIPPED|XFAIL)|\.\. ?(?:ok|OK|ignored|skipped)|[ ✓] Passed|  OK)"
    r"(?:$| ++[\d(\[',])",
    r":(?:PASS|IGNORE)$",
)
_EXIT = pattern(r"(?ai)\bexit(?:ed)?(?: with| code| status| value|:)++ [1-9]|\*\*\* .*Error \d")
_FRAME_MARKS = (
    *("at ", "at: ", "from ", "❯ ", "› ", "--> ", "location: ", "Error Trace:", 'File "'),
    *("┌─", "╭─", "└─", ",-[", "by 0x"),
)
_BEFORE_FRAME = Openings(
    ("#", r"#(?: +at|\d*)\s"),
    ("(", r"\(\w+ [\d.]+"),  # (shop 0.1.0) lib/shop.ex:2
)
_AFTER_FRAME = pattern(
    r"[)\]:.']*$",
    r":? ?in [`'<\w]\S*$|:in [`']",  # a.py:3: in total
    r"  \S+$| \+0x|: (?:\(\w+\)$|\S+/\d$|FAILED:)",
)
_UNPLACED_FRAME = pattern(r"at \S.*[)>]$|at \S+:\d")
_ERROR = pattern(
    r"(?<![\w/-])(?:ERROR|FAIL(?:ED|URES?)?|FATAL|PANIC|CRITICAL|SEVERE|panicked|Segmentation"
    r"|CMake Error|undefined reference|command not found)(?![a-z_/])",
    r"(?<![\w/-])(?i:error|fatal|failure|panic|failed|exception)"
    r"(?:\[\w+\]| [A-Z]+\d+)?[:!](?![a-z_/:])",
    r"(?:level|severity)\W{1,4}(?i:error|fatal)",
    r"\w(?:Error|Exception): |^Traceback \(",
)
_ERROR_AT_MARGIN = pattern(
    r"(?ai)[\W\d]*(?:error|fail(?:ed|ure)?|fatal|killed|aborted|invalid)\b(?![-./])"
)
_WARNING = pattern(r"(?ai)(?<![\w/-])(?:warn(?:ing)?|deprecat(?:ed|ion))\b(?![/-])|\wWarning: ")
_TROUBLE = pattern(
    r"(?<![\w/-])(?:errors?|fail(?:s|ed|ure)?|abort|crash|can ?not|can't|could ?n[o']t|unable"
    r"|denied|refused|missing|undefined|unknown|invalid|illegal|(?:un)?expected|timed out|exceeded"
    r"|conflict|mismatch|no such|not (?:found|equal|\w+ed)|d(?:oes|id) ?n[o']t|assert\w*|want|got"
    r"|should|bad)(?![\w/-])"
)


def abridged(raw: bytes) -> str:
    """As much of a line as is looked at: a long one's head and tail."""
    if len(raw) > _HEAD_BYTES + _TAIL_BYTES:
        raw = raw[:_HEAD_BYTES] + raw[-_TAIL_BYTES:]
    return raw.decode("utf-8", "replace")


def read_line(raw: bytes) -> Line:
    whole, level = unwrapped(abridged(raw))
    text = whole.strip()
    if not text:
        return Line(Role.BLANK, level=level)
    indent = len(whole[: whole.index(text[0])].expandtabs(4))
    place = find_place(text)
    role, title = _role(text, indent, place, level)
    gravity = _gravity(text, indent, place) if role is Role.TEXT else Gravity.CALM
    return Line(role, text, indent, place, gravity, level, title)


def _role(text: str, indent: int, place: Place | None, level: str) -> tuple[Role, Title | None]:
    wordless = not text.strip(_STROKES) and not text.endswith((" {}", " []"))  # "- {}" is a value
    idle = text.partition(":")[0] in _TAP_FIELDS and _IDLE_FIELD.match(text)
    if wordless or idle or text.lower() in _LABELS or _FILLER.match(text):
        return Role.FILLER, None
    if level == RAISED:  # part of a message, whatever it looks like
        return Role.FRAME if place and text.startswith("File ") else Role.TEXT, None
    if text.startswith(_SOURCE_MARKS) or _SOURCE.match(text) or (indent and _NUMBERED.match(text)):
        return Role.SOURCE, None
    if started := _START.match(text):
        return Role.START, Title("start", text[started.end() :])
    if not place and is_tally(text):
        return Role.TALLY, None
    if text.startswith(_PASS_MARKS) or _PASS_FIRST.match(text) or _PASS_LAST.search(text):
        return Role.PASS, None
    if title := read_title(text):
        return Role.TITLE, title
    if _HEADING.match(text):
        return Role.HEADING, None
    if _is_frame(text, indent, place):
        return Role.FRAME, None
    may_exit = indent < 2 and not place and ("exit" in text.lower() or "*** " in text)
    return Role.EXIT if may_exit and _EXIT.search(text) else Role.TEXT, None


def _is_frame(text: str, indent: int, place: Place | None) -> bool:
    if not place:
        called = text.startswith("at ") and _UNPLACED_FRAME.match(text)
        return indent > 0 and bool(called or text.partition(" ")[2] == "(<anonymous>)")
    before, after = text[: place.start], text[place.end :]
    if text.startswith(_FRAME_MARKS) or _BEFORE_FRAME.match(text):
        return True
    if before.startswith("thread '") and before.endswith(PANIC):
        return " " not in after
    raised = indent < 2 and after.removeprefix(": ").isidentifier()  # a.py:3: KeyError
    named = before.count(" ") < _FRAME_WORDS and not (before and _ERROR.search(before))
    return named and (raised or bool(_AFTER_FRAME.match(after)))


def _gravity(text: str, indent: int, place: Place | None) -> Gravity:
    lowered = text.lower()
    if any(map(lowered.__contains__, STEMS)):
        warning = ("warn" in lowered or "deprecat" in lowered) and _WARNING.search(text)
        error = _ERROR.search(text)
        if warning and not (error and error.start() < warning.start()):
            return Gravity.WARNING
        # An indented "error handling" is the name of a suite.
        if error or EXCEPTION.match(text) or (not indent and _ERROR_AT_MARGIN.match(text)):
            return Gravity.ERROR
    if not _TROUBLE.search(lowered):
        return Gravity.CALM
    died = place and text.endswith(f" at {place.written}.")
    return Gravity.ERROR if died else Gravity.TROUBLE
