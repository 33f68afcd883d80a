"""The ways in which test runners mark the name of a test that failed."""

from typing import NamedTuple

from ctxsieve.digest.runs.patterns import DIGITS, Openings, pattern

_TITLE = Openings(  # each group is named for its style
    ("_", r"_++ (?:ERROR at \w+ of )?(?P<ruled>.+) _+$"),
    ("-", r"-{3,} (?P<captured>.+) stdout -{3,}$"),
    (DIGITS, r"\d+\)(?: (?:Failure:$|Error:$)?|$)(?P<numbered>.*)"),
    ("●", r"● (?!Console$)(?P<bullet>.+)"),
    ("✖✕×✗✘⨯❌", r". ++(?:\[fail\]: )?(?P<cross>(?!\||\[ERROR).+)"),
    ("n", r"not ok\b(?!.*# TODO)[ \d]*(?:- )?(?P<tap>.*)"),
    ("#", r"# +Failed test '(?P<comment>.+)'$"),
    ("-F[(", r"(?:--- )?(?:FAIL(?:ED|URE)?:?|\[ *FAIL(?:ED)? *\]|[(\[]fail[)\]])\s+(?P<label>.+)"),
    ("Ff", r"[Ff]ailed (?P<timed>.+ [\[(][<\d][^\[(]*s[\])])$"),
    ("E", r"ERROR:? (?P<error>\S+::.+|\w+ \([\w.]+\).*)"),
    ("FE", r"(?:Failure|Error): (?P<named>test[^(]*\([\w:]+\))"),
    (DIGITS, r"\d+/\d+ Test +#\d+: (?P<starred>\S+) \.++[\w ]*+\*\*\*(?!Skip|.*Disabled)"),
    ("FE", r"(?:Failure|Error):(?P<above>)$"),
)
_VERDICT_LAST = pattern(
    r"(?:test )?(?P<verdict>\S.*?)(?: (?:\.\.\. |<<< |\*\*\* |\[)?FAIL(?:ED|URE)?"
    r"| (?:\.\.\.|<<<) ERROR)(?:[!\]]| \*\*\*)?(?: +[(\[][^(\[]*[)\]])?$"
)
_DURATION = pattern(
    r" +(?:[(\[]?(?:< ?)?\d[\d.]* ?(?:[mµn]?s|sec)[)\]]?|(?:-- )?Time elapsed: .*|# time=.*|─+)$",
    r", where \w+(?:\(\))? = .*",
)
_TWICE = pattern(r"^(\w+) \(([\w.]+\.\1)\)")  # test_adds (tests.Cart.test_adds)

LOOSE_STYLES = frozenset(("numbered", "ruled", "above", "bullet"))
"""These also mark lists and headings, so they count only above the report of a failure."""


class Title(NamedTuple):
    style: str
    name: str
    """Empty if it stands on the next line."""
    message: str = ""
    """What a one-line summary gives after the name."""


def read_title(text: str) -> Title | None:
    found = _TITLE.match(text)
    if not found and ("FAIL" in text or " ERROR" in text):
        found = _VERDICT_LAST.match(text)
    if not (found and (style := found.lastgroup)):
        return None
    name, message = found[style].strip(), ""
    if style == "named" or text.startswith(("Exception: Seg", "Timeout"), found.end()):
        message = plain_name(text[found.end() :].lstrip(": "))
    elif style in ("label", "error") and "::" in name:
        # The dash may also stand among a test's parameters, which are in brackets.
        cut = name.find(" - ", max(name.find("] - "), 0))
        name, message = (name[:cut], name[cut + 3 :]) if cut > 0 else (name, "")
    return Title(style, plain_name(name) if any(map(str.isalnum, name)) else "", message)


def plain_name(name: str) -> str:
    if " " not in name:
        return name
    return _TWICE.sub(r"\2", _DURATION.sub("", name))
