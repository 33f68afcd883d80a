"""What one line says about itself, in the conventions that most tools share."""

import re
from typing import NamedTuple

# How much a line is worth showing on its own evidence. The scale is shared by the whole package.
FAILURE = 1.0  # labelled as one: "error:", "FAILED", a cross, an exception
MENTION = 0.6  # a failure word in running text
TROUBLE = 0.42  # "cannot", "expected", "timed out": often a message, sometimes a test's title
WARNING = 0.32
PLACE = 0.3  # a file and line outside a stack trace is some tool's remark
_ELSEWHERE = 0.6  # what remains of a finding in code that is not the user's
_SUPPORT = 0.12  # added for each further sign on the same line

_FAILURE_WORDS = frozenset(
    b"error errors err fail fails failed failing failure failures fatal panic panicked exception "
    b"traceback abort aborted aborting crash crashed segfault segmentation sigsegv sigabrt killed "
    b"critical severe assertion uncaught unhandled errored deadlock oom".split()
)
_TROUBLE_WORDS = frozenset(
    b"cannot can't couldn't unable denied refused missing undefined unresolved unknown invalid "
    b"illegal unexpected unexpectedly unsupported unrecognized timeout timed exceeded conflict "
    b"mismatch mismatched incompatible violation violates corrupt corrupted overflow unreachable "
    b"rejected forbidden unauthorized bad wrong broken exited terminated died leak leaked "
    b"duplicate not no doesn't didn't isn't unmet".split()
)
_VALUE_WORDS = frozenset(
    b"expected expecting expect actual received got want wanted left right assert differ differs "
    b"differing but obtained".split()
)
_EXIT_WORDS = frozenset((b"exit", b"exited"))
_WARNING_WORDS = frozenset(b"warning warnings warn deprecated deprecation".split())
_NOTE_WORDS = frozenset(b"info note notice debug trace hint help style".split())
_PASS_WORDS = frozenset(b"ok pass passed skip skipped run success xfail".split())
_COUNTED_WORDS = frozenset(
    b"passed passing failed failing failure failures error errors warning warnings test tests "
    b"examples problems offenses issues assertions specs pass fail checks".split()
)

# Paths, flags and identifiers stay whole, so that `last_error` and `-Werror` raise no alarm.
_WORDS = bytes(
    byte if chr(byte).isalnum() or byte in b"_/.-'" or byte > 127 else 32 for byte in range(256)
).lower()

# What a logger or a wrapping tool puts before each line: a time, a step or service, a level.
_GUTTER = re.compile(
    rb"(?:\[?\d[-\d/:.,TZ+]{7,}(?: \d\d:[\d:.,]+)?\]? |#\d+ [\d.]+ |[a-z][\w.-]* +\| |\xe2\x94\x82)?"
    rb"(?:(?:\[ ?(?=[A-Za-z]+ ?\])|npm )?((?i:error|err!|warn(?:ing)?|info|debug)|E)(?: ?\]|(?<!^error)"
    rb"(?<!^Error)(?= |$)))?"
)
_LABEL = re.compile(
    rb"(?<![\w/-])(?:ERROR|FAIL(?:ED|URES?)?|FATAL|PANIC|CRITICAL|SEVERE|panicked|Segmentation"
    rb"|(?i:error|fatal|failure|panic|failed|exception)(?:\[\w+\]| [A-Z]+\d+|\))?[:!]"
    rb"|(?:level|severity)\W{1,4}(?i:err|fatal))(?![a-z_/])"
    rb"|^[\W\d]*(?i:error|fail(?:ed|ure)?|fatal|traceback)\b(?![-./])"
)
_EXCEPTION = re.compile(rb"\w(?:Error|Exception|Failure)(?::| \[|\)|$| at )")
_CROSS = re.compile(r"\s*(?:not ok|\d+\) |\*\* \(|✗|✕|✘|✖|×|❌|●|⨯)".encode())
_TICK = re.compile("\\s*(?:✓|✔|√|✅)".encode())
_PASS = re.compile(
    rb"^\W*(?:ok|OK|PASS|RUN|SKIP|[Pp]assed)\b|\b(?:PASS(?:ED)?|SKIPPED|XFAIL)\b"
    rb"|[. ] ?(?:ok|OK|[Pp]assed|SUCCESS)\b[^a-z]*(?:[a-z]{1,7}\W*)?$"
)
_TALLY = re.compile(
    rb"(?<![\w.:#-])\d+ (?:\w+ )?(?:pass|fail|error|warning|test|example|problem|offense|issue|spec"
    rb"|check)|(?:test|pass|fail|error)\w*(?: run)?(?:[:=] *| +(?=\d+$))\d+(?![\w.:])"
)
_NONE_FAILED = re.compile(
    rb"\b(?:0|no|without) (?:\w+ )?(?:fail|error|warn)\w*|(?:fail|err)\w*\W{1,4}(?:0|null|nil|false)\b"
)
_EXIT = re.compile(rb"\bexit(?:ed)?(?: with| code| status| value|:)+ (\d+)")
_PLACE = re.compile(rb"\.[A-Za-z]\w{0,9}(?::\[?\d|\(\d+[,)]|\"?,? (?:on )?line \d)|^ +\d+:\d+ ")
_FRAME = re.compile(rb"\s*(?:at |from \S+:\d|File \"|#\d+ |\d+: \S|# \S+:\d|/\S+:\d+ \+0x)")
_SOURCE = re.compile(rb"[\s>]*\d+ *(?:\||\xe2\x94\x82)")
_CHANGE = re.compile(rb"\s*(?:[-+](?![-+=])|[<>] )|.* != ")
_LIBRARY = re.compile(
    rb"node_modules|-packages/|/rustc/|\bnode:|\binternal/|/usr/|/gems/|vendor/|/registry/|<frozen"
    rb"|/lib/python|/src/(?:runtime|testing)/|\b(?:java|jdk|sun|scala|junit|System)[./]|\b(?:core|std)::"
)
_PATH = re.compile(rb"(?<!\S)\S*[/\\]\S*|(?<!\S)\S+\.\w+[:(]+(?=[\s,)])")
_NAME = re.compile(
    rb"(?<!\w)(?:'[^']*'|\"[^\"]*\"|`[^`']*[`'])|\xe2\x80\x98.*?\xe2\x80\x99"
    rb"|(?<![\w.-])[\w.-]*(?:[_.:-]\w|[a-z][A-Z])[\w.:-]*"
)
_ID = re.compile(rb"\b(?=[a-f]*\d)(?:0x)?[\da-f]{6,}\b")
DIGITS = b"0123456789"


class Signals(NamedTuple):
    severity: float
    level: float  # the severity of the gutter, which a wrapper may repeat on every line
    indent: int  # after the gutter
    message: bytes  # the line without numbers and paths: equal for repeats
    kind: bytes  # without names either: equal for lines from one print statement
    blank: bool = False
    wordless: bool = False
    passing: bool = False
    tally: bool = False
    exit: bool = False  # some step ended here with a status other than 0
    place: bool = False
    frame: bool = False
    library: bool = False
    source: bool = False
    values: bool = False


def words(line: bytes) -> list[bytes]:
    return (line + b" ").translate(_WORDS).replace(b". ", b" ").split()


def read_signals(line: bytes) -> Signals:
    gutter = _GUTTER.match(line)
    assert gutter is not None
    body = line[gutter.end() :].rstrip()
    indent = len(body.expandtabs(4)) - len(body.lstrip())
    if not body:
        return Signals(0, 0, 0, b"", b"", blank=True)
    name = (gutter[1] or b"").lower()
    level = FAILURE if name.startswith(b"e") else WARNING if name.startswith(b"w") else 0
    shape = b" ".join(_ID.sub(b"", body).translate(None, DIGITS).split())
    message = _PATH.sub(b"/", shape)
    kind = _NAME.sub(b"*", message)
    message = message if b" " in message else shape  # a path alone names something
    found = set(words(body))
    if not any(map(bytes.isalnum, found)) and not body.translate(None, b" \t^~|-_=*+?#.>{}[](),;"):
        return Signals(0, 0, indent, message, kind, wordless=True)
    if _SOURCE.match(body):
        return Signals(0, 0, indent, message, kind, source=True)
    tally = not found.isdisjoint(_COUNTED_WORDS) and bool(_TALLY.search(body.lower()))
    if not found.isdisjoint(_FAILURE_WORDS):
        body = _NONE_FAILED.sub(b"", body) if b"=" in body else body
        found = set(words(_NONE_FAILED.sub(b"", body.lower())))
    place = bool(_PLACE.search(body))
    frame = bool(_FRAME.match(body))
    library = (place or frame) and bool(_LIBRARY.search(body))
    if frame:
        return Signals(0, 0, indent, message, kind, place=place, frame=True, library=library)
    severity = _severity(body, found, place and not library)
    status = None if found.isdisjoint(_EXIT_WORDS) else _EXIT.search(body.lower())
    if status and status[1] != b"0":
        severity = max(severity, MENTION)
    elif status or (_passes(body, found, severity) and not tally):
        return Signals(0, 0, indent, message, kind, passing=True)
    if library:
        severity *= _ELSEWHERE
    if name in (b"info", b"debug") and severity < FAILURE:
        severity /= 2
    values = not found.isdisjoint(_VALUE_WORDS) or bool(_CHANGE.match(body))
    return Signals(
        severity, level, indent, message, kind,
        exit=bool(status), tally=tally, place=place, library=library, values=values,
    )  # fmt: skip


def _passes(body: bytes, found: set[bytes], severity: float) -> bool:
    if _TICK.match(body):
        return True
    mark = None if found.isdisjoint(_PASS_WORDS) else _PASS.search(body)
    return bool(mark and (severity < FAILURE or mark.start() == 0))


def _severity(body: bytes, found: set[bytes], place: bool) -> float:
    alarmed = not found.isdisjoint(_FAILURE_WORDS)
    troubles = found & _TROUBLE_WORDS
    troubled = bool(troubles) or b"expected" in found or b"assert" in found
    support = _SUPPORT * (troubled + place)
    if (alarmed and _LABEL.search(body)) or _CROSS.match(body):
        return FAILURE + support
    if not found.isdisjoint(_WARNING_WORDS):
        return MENTION if alarmed and not place else WARNING
    if _EXCEPTION.search(body):
        return FAILURE + support
    if place and not found.isdisjoint(_NOTE_WORDS):
        return PLACE / 2
    if alarmed:
        return MENTION + support
    if troubled:
        return TROUBLE + _SUPPORT * (place + (len(troubles) > 1) - (troubles <= {b"no", b"not"}))
    return PLACE if place else 0
