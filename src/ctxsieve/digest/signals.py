"""What one line says about itself, in the conventions that most tools share."""

import re
from typing import NamedTuple

# How much a line is worth showing on its own evidence. The scale is shared by the whole package.
FAILURE = 1.0  # labelled as one: "error:", "FAILED", a cross, an exception
MENTION = 0.6  # a failure word in running text
TROUBLE = 0.42  # "cannot", "expected", "timed out": often a message, sometimes a test's title
WARNING = 0.32
PLACE = 0.3  # a file and line outside a stack trace is some tool's remark
_ELSEWHERE = 0.6  # what remains of a finding in a library, or in a line logged as routine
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
    b"duplicate not no doesn't didn't isn't unmet expected assert want".split()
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
_VOCABULARY = _FAILURE_WORDS.union(
    _TROUBLE_WORDS,
    _VALUE_WORDS,
    _EXIT_WORDS,
    _WARNING_WORDS,
    _NOTE_WORDS,
    _PASS_WORDS,
    _COUNTED_WORDS,
)

# Paths, flags and identifiers stay whole, so that `last_error` and `-Werror` raise no alarm.
_WORDS = bytes(
    byte if chr(byte).isalnum() or byte in b"_/.-'" or byte > 127 else 32 for byte in range(256)
).lower()

# What a logger or a wrapping tool puts before each line: a time, a step or service, a level.
_GUTTER = re.compile(
    rb"(?:\[?\d[-\d/:.,TZ+]{7,}(?: \d\d:[\d:.,]+)?\]? +|#\d+ [\d.]+ |[a-z][\w.-]* +\| "
    rb"|\xe2\x94\x82)?(?:(?:\[ ?|npm )?(ERROR|error|ERR!|WARN(?:ING)?|warn|INFO|info|DEBUG|debug|E)"
    rb"(?: ?\]|(?<!^error)(?= |$)))?"
)
_LABEL = re.compile(
    rb"(?<![\w/-])(?:ERROR|FAIL(?:ED|URES?)?|FATAL|PANIC|CRITICAL|SEVERE|panicked|Segmentation"
    rb"|(?i:error|fatal|failure|panic|failed|exception)(?:\[\w+\]| [A-Z]+\d+|\))?[:!]"
    rb"|(?:level|severity)\W{1,4}(?i:error|fatal))(?![a-z_/])"
    rb"|^[\W\d]*(?i:error|fail(?:ed|ure)?|fatal|traceback)\b(?![-./])"
)
_EXCEPTION = re.compile(rb"(?:Error|Exception|Failure)(?<!\bError)(?::| \[|\)|$| at )")
_CROSS = re.compile(r"(?:not ok|\d+\) |\*\* \(|✗|✕|✘|✖|×|❌|●|⨯)".encode())
_HANDLERS = (b"except ", b"catch", b"} catch", b"rescue ", b"class ", b"raise ")  # quoted code
_TICKS = tuple(tick.encode() for tick in "✓✔√✅")
_PASS = re.compile(
    rb"^\W*(?:ok|OK|PASS|RUN|SKIP|[Pp]assed)\b|\b(?:PASS(?:ED)?|SKIPPED|XFAIL)\b"
    rb"|(?:\.\. ?|  )(?:ok|OK|[Pp]assed|SUCCESS)\b[^a-z]*(?:[a-z]{1,7}\W*)?$"
)
_TALLY = re.compile(
    rb"(?<![\w.:#-])\d+ (?:\w+ )?(?:pass|fail|error|warning|test|example|problem|offense|issue|spec"
    rb"|check)|(?:test|pass|fail|error)\w*(?: run)?(?:[:=] *| +(?=\d+$))\d+(?![\w.:])"
)
_NONE_FAILED = re.compile(
    rb"\b(?:0|no|without) (?:\w+ )?(?:fail|error|warn)\w*"
    rb"|(?:fail|err)\w*\W{1,4}(?:0|null|nil|false)(?=[,;)}]| *$| +[\w|]+[=: ]+\d)"
)
_EXIT = re.compile(rb"\bexit(?:ed)?(?: with| code| status| value|:)+ (\d+)")
_PLACE = re.compile(rb"\.[A-Za-z]\w{0,9}+(?:: ?\[?\d+(?![\d.])|\(\d+[,)]|\"?,? (?:on )?line \d)")
_POSITION = re.compile(rb"\d+:\d+ ")
_FRAME = re.compile(rb"(?:at |from \S+:\d|File \"|#\d+ |\d+: \S|# \S+:\d|/\S+:\d+ \+0x)")
_SOURCE = re.compile(rb"[\s>]*\d+ *(?:\||\xe2\x94\x82)")
_CHANGE = re.compile(rb"[-+](?![-+=])|[<>] ")
_LIBRARY = re.compile(
    rb"node_modules|-packages/|/rustc/|\.cargo/|\(node:|\(internal/|/gems/|vendor/|<frozen"
    rb"|/usr/(?:lib|include|share|local/(?:lib|go))|/lib/python|/src/(?:runtime|testing)/"
    rb"|at (?:javax?|jdk|sun|scala|org\.junit|System)\.|\d: <?(?:core|std)::"
)
_PATH = re.compile(rb"[/\\]|\.\w++[:(][:(,)]*+$")
_QUOTED = re.compile(rb"['\"`](?<!\w.)[^'\"`]*+['\"`]|\xe2\x80\x98[^\xe2]*+\xe2\x80\x99")
_NAME = re.compile(rb"\w[_.:-]+\w")
_ID = re.compile(rb"[\da-f](?<!\w.)(?:x?[\da-f]{5,}+)\b")
DIGITS = b"0123456789"
ID_BYTES = DIGITS + b"abcdefABCDEF"
WORD_BYTES = bytes(byte for byte in range(256) if _WORDS[byte] != 32 and byte not in b"/.'")
_STROKES = b" \t^~|-_=*+?#.>{}[](),;"


class Sort:
    """Not an Enum: these are compared once per line, and its members are slow to reach."""

    TEXT, BLANK, WORDLESS, PASSING, FRAME, SOURCE = range(6)


class Signals(NamedTuple):
    sort: int
    indent: int = 0  # after the gutter
    message: bytes = b""  # the line without numbers and paths: equal for repeats
    kind: bytes = b""  # without names either: equal for lines from one print statement
    form: bytes = b""  # the first word and the punctuation: equal for the items of a list
    place: bool = False  # names a file and line
    library: bool = False  # which is not the user's
    severity: float = 0
    level: float = 0  # the severity of the gutter, which a wrapper may repeat on every line
    tally: bool = False
    exit: bool = False  # some step ended here with a status other than 0
    values: bool = False  # compares values


def words(line: bytes) -> list[bytes]:
    return (line + b" ").translate(_WORDS).replace(b". ", b" ").split()


def read_signals(line: bytes) -> Signals:
    gutter = _GUTTER.match(line)
    assert gutter is not None
    indented = line[gutter.end() :].rstrip()
    body = indented.lstrip()
    if not body:
        return Signals(Sort.BLANK)
    indent = len(indented[: -len(body)].expandtabs(4))
    if not body.strip(_STROKES):
        return Signals(Sort.WORDLESS, indent, body, body)
    if _SOURCE.match(body):
        return Signals(Sort.SOURCE, indent, body.lstrip(DIGITS))

    found = _VOCABULARY.intersection(words(body))
    lowered = body.lower()
    tally = not found.isdisjoint(_COUNTED_WORDS) and bool(_TALLY.search(lowered))
    if not found.isdisjoint(_FAILURE_WORDS):
        found = _VOCABULARY.intersection(words(_NONE_FAILED.sub(b"", lowered)))
    location = _PLACE.search(body) or (indent and _POSITION.match(body))
    # A number and a colon start a frame only when indented; at the margin they are a prefix.
    frame = _FRAME.match(body) and (indent or not body[:1].isdigit()) and not _LABEL.search(body)
    origin = body if frame else body[: location.end()] if location else b""
    library = bool(origin and _LIBRARY.search(origin))
    if frame:
        message = body.translate(None, DIGITS)
        return Signals(Sort.FRAME, indent, message, message, b"", bool(location), library)

    severity = _severity(body, found, bool(location) and not library)
    status = None if found.isdisjoint(_EXIT_WORDS) else _EXIT.search(lowered)
    if status and status[1] != b"0":
        severity = max(severity, MENTION)
    elif status or (not tally and _passes(body, found, severity)):
        return Signals(Sort.PASSING, indent)
    name = (gutter[1] or b"").lower()
    if library or (name in (b"info", b"debug") and severity < FAILURE):
        severity *= _ELSEWHERE
    level = FAILURE if name.startswith(b"e") else WARNING if name.startswith(b"w") else 0
    values = not found.isdisjoint(_VALUE_WORDS) or b" != " in body or bool(_CHANGE.match(body))
    message, kind, form = _templates(body)
    return Signals(
        Sort.TEXT, indent, message, kind, form, bool(location), library,
        severity, level, tally, bool(status), values,
    )  # fmt: skip


def _templates(body: bytes) -> tuple[bytes, bytes, bytes]:
    tokens = _ID.sub(b"", body).translate(None, DIGITS).split()
    if not tokens:
        return b"", b"", b""
    message = b" ".join([b"/" if _is_path(token) else token for token in tokens])
    kind = _QUOTED.sub(b"*", message).split()
    plain = [x if x.isalpha() or not _NAME.search(x) else b"*" for x in kind]
    form = plain[0] + message.translate(None, WORD_BYTES + b" ")
    # A path alone names something, as the heading of its findings for one.
    return message if len(tokens) > 1 else tokens[0], b" ".join(plain), form


def _is_path(token: bytes) -> bool:
    return not token.isalpha() and bool(_PATH.search(token))


def _passes(body: bytes, found: frozenset[bytes], severity: float) -> bool:
    if body.startswith(_TICKS):
        return True
    mark = None if found.isdisjoint(_PASS_WORDS) else _PASS.search(body)
    if mark and mark.start() and severity >= FAILURE:  # the verdict follows a title, or is a value
        return found.isdisjoint(_VALUE_WORDS) and b"FAIL" not in body and not _LABEL.match(body)
    return bool(mark)


def _severity(body: bytes, found: frozenset[bytes], place: bool) -> float:
    alarmed = not found.isdisjoint(_FAILURE_WORDS)
    troubles = found & _TROUBLE_WORDS
    support = _SUPPORT * (bool(troubles) + place)
    if (alarmed and _LABEL.search(body)) or _CROSS.match(body):
        return FAILURE + support
    if not found.isdisjoint(_WARNING_WORDS):
        return MENTION if alarmed and not place else WARNING
    if _EXCEPTION.search(body) and not body.startswith(_HANDLERS):
        return FAILURE + support
    if place and not found.isdisjoint(_NOTE_WORDS):
        return PLACE / 2
    if alarmed:
        return MENTION + support
    if troubles:
        return TROUBLE + _SUPPORT * (place + (len(troubles) > 1) - (troubles <= {b"no", b"not"}))
    return PLACE if place else 0
