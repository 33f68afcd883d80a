"""The one vocabulary of failure: how alarming a line is, going by its words alone."""

import re

CALM, WARNING, ERROR, FATAL = range(4)

_LEVELS = {
    **dict.fromkeys(("TRACE", "DEBUG", "INFO", "NOTICE"), CALM),
    **dict.fromkeys(("WARN", "WARNING"), WARNING),
    **dict.fromkeys(("ERROR", "ERR", "SEVERE"), ERROR),
    **dict.fromkeys(("FATAL", "CRITICAL", "CRIT", "PANIC", "EMERG"), FATAL),
}
_VOCABULARY = {
    WARNING: "warn warning warnings deprecated timeout retrying unhealthy degraded missing "
    "invalid unable cannot can't couldn't unexpected undefined expected mismatch conflict nan 경고",
    ERROR: "error errors err fail failed failing failure failures exception traceback denied "
    "refused unreachable abort aborted aborting crash crashed crashloopbackoff killed deadlock "
    "assertion timed violation vulnerability corrupt corrupted ✖ ✗ ✘ × ❌ 오류 실패 失敗 错误 失败",
    FATAL: "fatal panic panicked segfault segmentation sigsegv sigabrt oomkilled",
}
_WORDS = {word: level for level, words in _VOCABULARY.items() for word in words.split()}
# Within a sentence these are mere words. They report an error as a label, or with a count.
_NOUNS = {"error", "errors", "failure", "failures", "exception", "crash", "assertion", "fail"}
_HEADING = (
    r"ERROR|FAIL|\bError\b|(?:^\W*|\d +|[:\]] +)(?i:err|fail|exc|crash|assert)"
    r"|(?:or|re|on)s?(?:[:=\[!]|\W*$)"
)
_PHRASES = ("not ok", "not found", "no such", "could not", "out of memory", "caused by")
_EXIT = r"exit(?:ed)?(?: with)?(?: code| status)?:? \(?[1-9]"
_THROWN = r"E(?<=\wE)(?:rror|xception)(?::|$)"
_PASS = ("✓", "✔", "√", "ok ", "PASS", "--- PASS", "(pass)", "=== RUN")
_LEVEL_KEYS = {"level", "severity", "lvl"}
_LEVEL_WORDS = 8  # A level stands among the first words of its line.
_READ_CHARACTERS = 1000
# Hyphens, dots and slashes join words, so that `-Werror` and `lib/error.js` alarm nobody.
_SPACES = str.maketrans(dict.fromkeys(':,;!=()[]{}<>"|*', " "))

STEMS = ("fatal", "panic", "error", "exception", "fail")
"""The commonest words of failure, for searching much text in lower case at once."""

NONE_COUNTED = (
    r"\b0 (?:\w+ )?(?:fail|err|warn|vuln)\w*"
    r"|(?:fail|err|warn|unreach)\w*\"?(?:[=:] *| +)(?:0(?![\w.:])|null|false|none|\"\")"
)
"""Matches, in lower case, a count that says that nothing went wrong, such as `errors: 0`."""


def severity(line: str) -> int:
    """From `CALM` to `FATAL`. A line that its logger calls calm is at most a warning."""
    line = line[:_READ_CHARACTERS].strip()
    if line.startswith(_PASS) or line.endswith((" ok", " PASSED")):
        return CALM
    lowered = line.lower()
    found = _by_words(line, lowered)
    if found and re.search(NONE_COUNTED, lowered):
        found = _by_words(line, re.sub(NONE_COUNTED, " ", lowered))
    stated = level(line)
    if stated is None:
        return found
    return stated or min(found, WARNING)


def level(line: str) -> int | None:
    """The severity that a logger gave this line, if it names one."""
    words = line[:_READ_CHARACTERS].translate(_SPACES).split()
    named = [word for word in words[:_LEVEL_WORDS] if word in _LEVELS]
    if not named and (keys := _LEVEL_KEYS.intersection(words[:-1])):
        named = [words[min(map(words.index, keys)) + 1].upper()]
    return _LEVELS.get(named[0]) if named else None


def _states_exit(line: str) -> bool:
    """Whether the line says that a command ended with a status other than 0."""
    return "xit" in line and bool(re.search(_EXIT, line.lower()))


def _by_words(line: str, lowered: str) -> int:
    words = (lowered + " ").replace(". ", " ").translate(_SPACES).split()
    known = _WORDS.keys() & words
    found = max(map(_WORDS.__getitem__, known), default=CALM)
    if found == ERROR and known <= _NOUNS and not re.search(_HEADING, line):
        found = WARNING
    is_error = (
        any(map(lowered.__contains__, _PHRASES)) or re.search(_THROWN, line) or _states_exit(line)
    )
    return max(found, ERROR) if is_error else found
