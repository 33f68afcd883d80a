"""Secrets that are known by the name in front of them, such as `DB_PASS=...` or `"token": "..."`.

The same names are all over source code, where masking `password=form.password` would corrupt what
an agent writes back. So a value is judged by its name, its own looks, and the syntax around it.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctxsieve.text.secrets.names import STEMS, Kind, kind_named
from ctxsieve.text.secrets.spans import Span, matches
from ctxsieve.text.secrets.values import has_digit, is_name, is_random, is_stand_in, is_token

_NAME_CHARACTERS = b"_.-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_NAME_ENDS = rb"""(?:_?\d)?(?=[\\"'\]]*+[ \t]*+[:=>]|["'],? ?["'v]|\n| \S|\\?",)"""
# Backslashes are allowed for throughout, since all this may stand inside a JSON string.
_ASSIGNED = rb"""(?x)
    (?: [\\"'\]]*+ (?P<sign> (?: :[ \w&]{3,9} | [ ]\w{3,6} ) [ ]=[ ]     # with a type
                           | [ \t]*+ (?: => | := | \?= | =(?![=~]) | :(?!:) ) [ \t]*+ )
      | [\\"',]*+ (?:\s|\\n)*+ [\\"]*+ (?P<beside> [Vv]alue ) [\\"]*+ [ ]?[:=][ ]?  # a pod's env
      | ["'] (?P<comma> ,[ ]? ) (?= ["'][^\n"']*+["'][ ]?\) )            # define('NAME', 'value')
      | (?P<space> [ ]+ (?:is:?[ ])? ) )
    (?: [bur@]? (?P<quote> \\*+["'`] )
        (?P<quoted> (?: (?!(?P=quote)) (?:\\.|[^\n]) ){0,4096}+ ) (?P=quote)
      | (?:\\*+["'])? (?P<bare> (?: [^\s"'`\\] | \\(?![\\nrt"]) ){1,4096}+ ) )
"""
_IN_ELEMENT = rb">([^<>\n]{1,4096})</"
_IN_BLOCK = (
    rb"""["']?: +[|>][-+]?\n +(\S{1,4096})(?=\n|$)"""  # YAML, with the value on the next line
)
_DOTTED_PHRASE = rb"[A-Z][a-z]+(?:\.[A-Z][a-z]+){2,}\d*"  # Summer.Rain.Forest
# How code starts: with a name and then an operator, or with nothing else.
_EXPRESSION = rb"[&*!@:$(\[{<-]*+([A-Za-z_][\w.]*+)?+(?:$|[(\[{<>,;)}\]|?+:/=-]|!(?!\w)|\xe2)"
_NO_VALUE = frozenset(
    b"true false null none nil undefined yes no on off ok required optional string str text bytes"
    b" bool boolean int number any unknown hidden empty unset redacted masked filtered default"
    b" passed failed skipped error invalid missing enabled disabled include omit value input"
    b" bytes32 self this".split()
)
_SHORTEST_PASSWORD = 4
_SHORTEST_KEY = 20
_CONTEXT = 200  # bytes of its line that are looked at, before a name and after a value


class _Place(NamedTuple):
    """A name, and what stands around it."""

    name: bytes
    kind: Kind
    before: bytes
    """The line up to the name."""
    sign: bytes
    """What parts the name from its value."""

    @property
    def is_variable(self) -> bool:
        """As in a shell, a .env file or a Compose file, where a value is seldom code."""
        return self.name.isupper() and b"." not in self.name and self.sign in (b"=", b": ")

    @property
    def is_argument(self) -> bool:
        """Of a command, a URL, a connection string or a log record, which hold no code."""
        if self.name.startswith(b"-"):
            return self.sign in (b"=", b" ")
        return self.sign == b"=" and bool(re.search(rb"(?:[?&;] ?|\w=[^\s,(]* )$", self.before))

    @property
    def starts_line(self) -> bool:
        """But for indentation, and what a list, a diff or grep puts in front."""
        return bool(re.fullmatch(rb"(?:[\w./-]+:)*+[\s\d+>-]*+", self.before))


def find(text: bytes, lowered: bytes) -> Iterator[Span]:
    for stem, ending in STEMS.items():
        for found in matches(stem, stem + ending + _NAME_ENDS, lowered):
            start, end = found.span()
            line = _last_line(text[max(0, start - _CONTEXT) : end])
            before = line.rstrip(_NAME_CHARACTERS)
            name = line[len(before) :]
            if kind := kind_named(name):
                yield from _value_at(text, end, _Place(name, kind, before, b" "))


def _last_line(text: bytes) -> bytes:
    return text.rpartition(b"\n")[2].rpartition(b"\\n")[2]


def _value_at(text: bytes, at: int, place: _Place) -> Iterator[Span]:
    """The value of the name that ends at `at`, if it is a secret."""
    if place.before.endswith(b"<") and (element := re.compile(_IN_ELEMENT).match(text, at)):
        if _looks_secret(element[1], place.kind):
            yield element.span(1)
        return
    if block := re.compile(_IN_BLOCK).match(text, at):
        if _looks_secret(block[1], place.kind):
            yield block.span(1)
        return
    found = re.compile(_ASSIGNED).match(text, at)
    if not found or (found["comma"] and not place.name.isupper()):
        return
    if found["space"] and not _takes_next_word(place, found):
        return
    place = place._replace(sign=found["sign"] or (b": " if found["beside"] else b" "))
    if found["quote"]:
        is_setting = place.is_variable and place.sign == b"="
        if _looks_secret(found["quoted"], place.kind, is_setting=is_setting):
            yield found.span("quoted")
    elif not is_stand_in(found["bare"]):
        value = _bare_value(found["bare"], place)
        start, end = found.start("bare"), found.start("bare") + len(value)
        after = text[end : end + _CONTEXT].partition(b"\n")[0].partition(b"\\n")[0]
        is_setting = place.is_variable and not after.startswith((b",", b")"))
        looks_secret = _looks_secret(value, place.kind, is_setting=is_setting)
        if looks_secret and _is_literal(value, place, after):
            yield start, end


def _takes_next_word(place: _Place, found: re.Match[bytes]) -> bool:
    """Whether a mere space gives this name its value. In prose it parts any two words."""
    value = found["quoted"] or found["bare"] or b""
    if place.name.startswith(b"-"):
        following = found.string[found.end() : found.end() + 2]
        is_amid_words = re.match(rb" [a-z`(]", following) or place.before.endswith(
            (b" and ", b'("')
        )
        is_prose = value.isalpha() and is_amid_words
        is_usage = value.isupper() and not is_random(value)
        return not (value.startswith(b"-") or is_prose or is_usage)
    if found["quote"] and (place.name == b"PASSWORD" or place.starts_line):  # SQL, or Gradle
        return True
    is_told = b"is" in found["space"] or place.before.endswith((b"ENV ", b"set "))
    is_directive = place.starts_line and (place.name.islower() or place.name.isupper())
    return has_digit(value) and (is_told or is_directive)


def _bare_value(rest: bytes, place: _Place) -> bytes:
    """The start of `rest`, which runs to the next space."""
    if place.before.endswith((b"?", b"&")) or (
        not place.is_variable and re.search(rb"&\w+=", rest)
    ):
        return re.split(rb"[&)>]", rest)[0]  # in a URL
    if place.before.rstrip().endswith(b";") or re.search(rb";\w+=", rest):
        return rest.partition(b";")[0]  # in a connection string
    value = rest.rstrip(b",;)}]")
    return value.removesuffix(b".") if value[:-1].isalnum() else value  # a sentence may end there


def _looks_secret(value: bytes, kind: Kind, *, is_setting: bool = False) -> bool:
    """With `is_setting`, the syntax leaves little else for the value to be."""
    if kind == "key":
        return len(value) >= _SHORTEST_KEY and is_token(value) and is_random(value)
    if kind == "token":
        return is_token(value) or (is_setting and len(value) >= _SHORTEST_KEY and value.isalpha())
    if len(value) < _SHORTEST_PASSWORD or value.lower() in _NO_VALUE or is_stand_in(value):
        return False
    if is_setting:
        return not (is_name(value) and (value.isupper() or value.isalpha()))
    # Beside "password" there also stand labels, messages and rules, in any language.
    words = value.rstrip(b".:!? ").decode("utf-8", "replace").replace("-", " ").split()
    is_label = all(map(str.isalpha, words)) and (value[:1].isupper() or not value.isascii())
    is_sentence = b" " in value and not any(map(is_random, value.split()))
    is_rule = b"|" in value and value.islower()
    return is_random(value) or not (is_label or is_sentence or is_rule or is_name(value))


def _is_literal(value: bytes, place: _Place, after: bytes) -> bool:
    """Without quotes, a value may also be an expression, a type or the start of a sentence."""
    is_part_of_path = place.before.endswith((b"/", b":")) and place.sign.startswith(b":")
    if is_part_of_path or (place.sign == b":" and not (is_random(value) or value[-2:].isdigit())):
        return False
    is_prose = place.sign == b": " and re.match(rb" [a-z]+ [a-z]", after)
    if is_prose and not is_random(value):
        return False
    leaves_no_code = place.is_variable or place.is_argument
    if not (leaves_no_code or value[:1].isalnum()):
        return False
    if value.isdigit():  # or else a constant
        return leaves_no_code or place.sign == b": "
    expression = re.match(_EXPRESSION, value)
    is_base64 = re.fullmatch(rb"[A-Za-z\d+/]{20,}=*", value) and is_random(value)
    if not expression or is_base64 or is_random(expression[1] or value):
        return True
    is_word = bool(re.fullmatch(rb"[A-Za-z\d-]+|[\w.-]*\d[\d!?]!*", value))
    is_listed = after.startswith((b",", b")"))
    ends_line = not after.strip() or after.lstrip().startswith(b"#")
    if place.is_variable and (ends_line or (place.sign == b"=" and not is_listed)):
        is_phrase = not place.before and bool(re.fullmatch(_DOTTED_PHRASE, value))
        return is_word or is_phrase or not re.search(rb"[.(\[]", value)
    if leaves_no_code:
        return is_word and (has_digit(value) or not is_listed)
    if not is_word or is_listed or after.startswith(b";"):
        return False
    if has_digit(value):
        is_type = value[:1].isupper() and value[-1:].islower()  # such as Uint8Array
        return place.kind == "password" or not is_type
    # A plain word is a password on a line of YAML or of an INI file, and else a variable.
    is_attribute = b"." in place.name and place.sign != b"="
    is_configuration = place.sign == b": " or not (place.before or is_attribute)
    return is_configuration and place.starts_line and ends_line and value.islower()
