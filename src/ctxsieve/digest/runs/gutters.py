"""Takes off what a logger, a CI system or a build tool wraps around each line."""

import re

from ctxsieve.digest.runs.patterns import pattern

_ORIGINS = (
    r"(?:[^\t]+\t[^\t]+\t)?\[?\d[-\d/:.,TZ+]{7,}(?: \d\d:[\d:.,]+)?\]? ",  # a job, a step, a time
    r"::\w+ [^:]*+::(?=[^\s:]++:\d)",  # an annotation for GitHub, if the place comes again
    r"#\d+ [\d.]+ ",  # a step of an image's build
    r"\[xUnit\.net [\d:.]+\] ",
    r"[a-z][\w.-]*[-_]\d+ +\| ",  # web-1  |
    r"[@\w/.-]+[: ](?:test|build|lint|typecheck): ",  # a package of a monorepo
    r"==\d+== ?|\[\d\] |\d{1,4}: ",  # the number of a process or a test
    r" *│(?! *\^)",
    r" +\| (?= +File |\w\S*(?:Error|Exception)\b)",  # in a Python exception group
)
# pytest's `E` counts as a level. A bare `ERROR` that opens a line is its own first word.
_LEVEL = (
    r"(?:\[ ?|npm )?(ERROR|error|ERR!|WARN(?:ING)?|warn|INFO|info|DEBUG|debug|E)"
    r"(?: ?\]|(?<!^error)(?<!^ERROR)(?= |$))"
)
_GUTTER = pattern(f"(?:{'|'.join(_ORIGINS)})?(?:{_LEVEL})?")
_PRINTED = pattern(r'"Output": ?"((?:[^"\\]|\\.)*+)"')
_ESCAPE = pattern(r"\\(u[0-9a-f]{4}|.)")


def unwrapped(line: str) -> tuple[str, str]:
    """What the program itself printed, and the level that it was given, in lower case."""
    if line.startswith('{"') and '"Action":' in line:  # an event of a JSON reporter
        printed = _PRINTED.search(line)
        return _ESCAPE.sub(_unescape, printed[1]) if printed else "", ""
    gutter = _GUTTER.match(line)
    assert gutter is not None
    return line[gutter.end() :], (gutter[1] or "").lower()


def _unescape(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if len(code) > 1 else {"n": " ", "t": "\t"}.get(code, code)
