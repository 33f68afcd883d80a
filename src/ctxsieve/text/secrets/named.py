"""Secrets that are known by the name in front of them, such as `DB_PASS=...` or `"token": "..."`.

The same names are all over source code, where masking `password=form.password` would corrupt what
an agent writes back. So a value is judged by its name, its own looks, and the syntax around it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from ctxsieve.text.secrets import values
from ctxsieve.text.secrets.columns import column_at
from ctxsieve.text.secrets.names import Kind, kind_in_line
from ctxsieve.text.secrets.spans import WORD_CHARACTERS, Span, compiled, line_after, line_before

_NAME_CHARACTERS = WORD_CHARACTERS + b"."
_LONGEST_ENDING = 40  # A name goes on for at most so long after its keyword.
# Backslashes are allowed for throughout, since all this may stand inside a JSON string.
_ASSIGNED = rb"""(?x)
    (?: [\\"'\]]*+ (?P<separator> (?: :[ \w&]{3,9} | [ ]\w{3,6} ) [ ]=[ ]     # with a type
                           | [ \t]*+ (?: => | := | \?= | =(?![=~]) | :(?!:) ) [ \t]*+ )
      | [\\"',]*+ (?:\s|\\n)*+ [\\"]*+ (?P<beside> [Vv]alue ) [\\"]*+ [ ]?[:=][ ]?  # a pod's env
      | ["'] (?P<comma> ,[ ]? ) (?= b?["'][^\n"']*+["'][ ]?\) )            # define('NAME', 'value')
      | (?P<space> [ ]+ (?:is:?[ ])? ) )
    (?: [burN@]? (?P<quote> \\*+["'`] )
        (?P<quoted> (?: (?!(?P=quote)) (?:\\.|[^\n]) ){0,4096}+ ) (?P=quote)
      | (?:\\*+["'])? (?P<bare> (?: [^\s"'`\\] | \\(?![\\nrt"]|u0026) ){1,4096}+ ) )
"""
_IN_ELEMENT = rb">([^<>\n]{1,4096})</"
_IN_BLOCK = rb"""["']?: +[|>][-+]?\n +(\S{1,4096})(?=\n|$)"""  # YAML has it on the next line.
# Where other things stand as often as a secret, so that a value must look the part.
_NEARBY = rb"""(?x)
    (?: (?= [\\"'<,\n] | :\n | [ ]=[ ]\{ )                        # a later field of its record
        (?: (?! [Nn]ame\b | (?<!/)[Kk]ey\b ) [^}] ){0,160}?
        (?: [Vv]alue | default | <string ) [\\"]*+ [ ]*+ [:=>] [ ]*+
      | ["'] (?: > | ,[ ]?(?=["']) )                              # an element's text, an argument
      | (?: ["']? [ ]?[:=][ ]? (?:new[ ])? (?:Some|Secret[\w:.]*) )?
        \( (?= ["'][^\s"']++["']\) )                              # the only argument of a call
      | (?P<sentence> (?: [ ][^\n:=]{1,80}: | \*+: | :(?=[*\n]) ) \** \s++ )   # a sentence's end
      | %3D                                                       # in a URL within a URL
      | [ \t]++ (?: (?: \| | \xe2\x94\x82 ) [ ]++ )? )            # the next word, the next cell
    [\\"'`]*+ (?P<value> (?: (?!%26)[^\s"'`\\<] ){8,4096}+ ) (?(sentence) (?= [\\"'`]*+ (?:\n|$) ) )
"""
# A sentence with one of these ends in something else than the secret.
_ABOUT_SECRET = rb"(?i)\b(?:id|hash|fingerprint|name|file|path|commit|version|fail|user\s*:)"
_DOTTED_PHRASE = rb"[A-Z][a-z]+(?:\.[A-Z][a-z]+){2,}\d*"  # This matches Summer.Rain.Forest.
# How code starts: with a name and then an operator, or with nothing else. A name may be private,
# as in `this.#key`, or renamed by a bundler, as in `utils$1`.
_EXPRESSION = rb"""(?x) [&*!@:$(\[{<-]*+
    ( [A-Za-z_] (?: \.\#? | \w | (?<=[a-z]{2}) \$ (?= \d[.(] | [a-z]+[A-Z][a-z]{3} ) )*+ )?+
    (?: $ | [(\[{<>,;)}\]|?+:/=-] | !(?!\w) | \xe2 | (?<=[a-z]{2}) \$\d$ )
"""
_CALL = rb"(?=[\w.]*?[a-z]{3})[\w.]++\([\w.()\[\]]*$"  # HTTPPasswordMgr() would look random.
_BASE64 = rb"[A-Za-z\d+/]{20,}=*|(?=.*[a-z])(?=.*[A-Z])[\w-]{20,}=*"  # URLs use the second.
_AS_X = bytes.maketrans(WORD_CHARACTERS + b"+/", b"x" * len(WORD_CHARACTERS + b"+/"))
_LONG_WORD = b"x" * 32  # Key material is at least this long.
_RECORD_BYTES = 160  # A later field of the same record is at most this far from a name.
_APP_PASSWORD = rb"(?:[a-z]{4} ){3}[a-z]{4}"  # Google issues such passwords.
_NEW_VALUE = rb""" +[-=]> +(\\*+["'])((?:(?!\1).){1,4096})\1"""  # Terraform plans show one.
_SHORTEST_PASSWORD = 4
_SHORTEST_WORDY_TOKEN = 20


class _Context:
    def __init__(self, name: bytes, kind: Kind, before: bytes, limit: int) -> None:
        self.name, self.kind = name, kind
        self.before = before
        """This is the line up to the name."""
        self.limit = limit
        """The value ends here at the latest."""
        self.separator = b" "
        """This stands between the name and its value."""

    @property
    def is_variable(self) -> bool:
        """Whether it is set as in a shell or a .env file, where a value is seldom code."""
        return self.name.isupper() and b"." not in self.name and self.separator in (b"=", b": ")

    @property
    def is_argument(self) -> bool:
        """Whether it is in a command, URL, connection string or log record, which hold no code."""
        if self.name.startswith(b"-"):
            return self.separator in (b"=", b" ")
        if self.separator != b"=" or not self.before.endswith((b"?", b"&", b";", b" ")):
            return False
        return bool(compiled(rb"(?:[?&;] ?|\w=[^\s,(]* )$").search(self.before))

    @property
    def starts_line(self) -> bool:
        """Whether only indentation, or what a list, a diff or grep adds, stands before it."""
        return bool(compiled(rb"(?:[\w./-]+:)*+[\s\d+>-]*+").fullmatch(self.before))


def find(text: bytes, stretches: list[Span], open_headings: list[bytes]) -> Iterator[Span]:
    """Finds the secrets that one keyword names.

    Each stretch runs from the end of the keyword to where its value must end at the latest.
    If a column of secrets goes on to the end of the text, its header joins `open_headings`.
    """
    rows = range(0)
    for end, limit in stretches:
        line = line_before(text, end)
        before = line.rstrip(_NAME_CHARACTERS)
        rest = text[end : end + _LONGEST_ENDING]
        ending = rest.removesuffix(rest.lstrip(WORD_CHARACTERS))
        name = line[len(before) :] + ending
        if not (kind := kind_in_line(name, before)):
            continue
        at = end + len(ending)
        # "Key" mostly means a database's or a dictionary's, unless a long word follows soon.
        if kind == "material" and _LONG_WORD not in text[at : at + _RECORD_BYTES].translate(_AS_X):
            continue
        context = _Context(name, kind, before, limit)
        yield from _assigned(text, at, context)
        yield from _nearby(text, at, context)
        if at not in rows and (column := column_at(text, at)):
            if column.end >= len(text) - len(b",\n"):
                open_headings.append(text[slice(*column.heading)] + b"\n")
            rows = range(column.heading[1] + 1, column.end)
            # Nothing else stands in a column of SQL, so even a weak password counts there.
            is_secret = _looks_secret if column.is_sql else _is_unmistakable
            yield from (cell for cell in column.cells if is_secret(text[slice(*cell)], kind))


def _nearby(text: bytes, at: int, context: _Context) -> Iterator[Span]:
    """Finds a secret near the name that ends at `at`, where no assignment ties the two."""
    if context.before.endswith(b"/") and text[at : at + 1].isspace():  # It is a path or a branch.
        return
    found = compiled(_NEARBY).match(text, at, context.limit)
    if not found or (found["sentence"] and compiled(_ABOUT_SECRET).search(found["sentence"])):
        return
    if _is_unmistakable(value := found["value"].rstrip(b",;."), context.kind):
        yield found.start("value"), found.start("value") + len(value)


def _is_unmistakable(value: bytes, kind: Kind) -> bool:
    """Whether it looks like a secret of this kind even where other things stand too."""
    if kind in ("phrase", "password"):
        return values.is_strong(value)
    return values.is_material(value) if kind == "material" else values.is_key(value)


def _assigned(text: bytes, at: int, context: _Context) -> Iterator[Span]:
    """Returns the value of the name that ends at `at`, if it is a secret."""
    element = context.before.endswith(b"<") and compiled(_IN_ELEMENT).match(text, at)
    if enclosed := element or compiled(_IN_BLOCK).match(text, at):
        if _looks_secret(enclosed[1], context.kind):
            yield enclosed.span(1)
        return
    found = compiled(_ASSIGNED).match(text, at, context.limit)
    if not found:
        return
    # A pair of strings is as often two fields' names, unless the first is a constant or a header.
    if found["comma"] and not (context.name.isupper() or b"-" in context.name.lstrip(b"-")):
        return
    if found["space"] and not _takes_next_word(context, found):
        return
    context.separator = found["separator"] or (b": " if found["beside"] else b" ")
    if found["quote"]:
        is_setting = context.is_variable and context.separator == b"="
        if _looks_secret(found["quoted"], context.kind, is_setting=is_setting):
            yield found.span("quoted")
        new = compiled(_NEW_VALUE).match(text, found.end())
        if new and _looks_secret(new[2], context.kind):
            yield new.span(2)
    elif not values.is_placeholder(found["bare"]):
        value = _bare_value(found["bare"], context)
        start, end = found.start("bare"), found.start("bare") + len(value)
        # The last of a list is followed by a bracket, where the others have a comma.
        after = b")" if compiled(rb"\n\s{0,80}[})]").match(text, end) else line_after(text, end)
        is_setting = context.is_variable and not after.startswith((b",", b")"))
        looks_secret = _looks_secret(value, context.kind, is_setting=is_setting)
        if looks_secret and _is_literal(value, context, after):
            yield start, end


def _takes_next_word(context: _Context, found: re.Match[bytes]) -> bool:
    """Whether a mere space gives this name its value. In prose it parts any two words."""
    value = found["quoted"] or found["bare"] or b""
    if context.name.startswith(b"-"):
        is_amid_words = compiled(rb" [a-z`(]").match(found.string, found.end())
        is_mentioned = context.before.endswith((b" and ", b" or ", b'("'))
        is_prose = value.removesuffix(b".").isalpha() and (is_amid_words or is_mentioned)
        is_usage = value.isupper() and not values.is_token(value)
        return not (value.startswith(b"-") or is_prose or is_usage)
    if found["quote"] and (context.name == b"PASSWORD" or context.starts_line):
        return True  # SQL and Gradle set a password in this way.
    is_stated = b"is" in found["space"] or context.before.endswith((b"ENV ", b"set "))
    is_directive = context.starts_line and (context.name.islower() or context.name.isupper())
    return values.has_digit(value) and (is_stated or is_directive)


def _bare_value(rest: bytes, context: _Context) -> bytes:
    """Returns the start of `rest`, which runs to the next space."""
    if context.before.endswith((b"?", b"&")) or (
        not context.is_variable and compiled(rb"&\w+=").search(rest)
    ):
        return compiled(rb"[&)>]").split(rest)[0]  # In a URL, the next parameter follows.
    if context.before.rstrip().endswith(b";") or compiled(rb";\w+=").search(rest):
        return rest.partition(b";")[0]  # In a connection string, the next setting follows.
    value = compiled(rb",[A-Za-z]{3,}=").split(rest)[0].rstrip(b",;)}]")
    return value.removesuffix(b".") if value[:-1].isalnum() else value  # A sentence may end there.


@lru_cache(maxsize=values.REMEMBERED)
def _looks_secret(value: bytes, kind: Kind, *, is_setting: bool = False) -> bool:
    """With `is_setting`, the syntax leaves little else for the value to be."""
    if kind in ("key", "material"):
        return _is_unmistakable(value, kind)
    if kind == "token":
        return values.is_token(value) or (
            is_setting and len(value) >= _SHORTEST_WORDY_TOKEN and value.isalpha()
        )
    if len(value) < _SHORTEST_PASSWORD or values.is_common(value) or values.is_placeholder(value):
        return False
    if is_setting:
        return not (values.is_name(value) and (value.isupper() or value.isalpha()))
    if compiled(_APP_PASSWORD).fullmatch(value) or (kind == "phrase" and value.islower()):
        return not values.names_secret(value)
    # Beside "password" there also stand labels, messages and rules, in any language.
    words = value.rstrip(b".:!? ").decode("utf-8", "replace").replace("-", " ").split()
    is_label = all(map(str.isalpha, words)) and (value[:1].isupper() or not value.isascii())
    is_sentence = b" " in value and not any(map(values.is_random, value.split()))
    is_code = b"|" in value and value.islower()
    return values.is_random(value) or not (
        is_label or is_sentence or is_code or values.is_name(value)
    )


def _is_literal(value: bytes, context: _Context, after: bytes) -> bool:
    """Without quotes, a value may also be an expression, a type or the start of a sentence."""
    if _is_inside_identifier(value, context):
        return False
    is_prose = context.separator == b": " and compiled(rb" [a-z]+ [a-z]").match(after)
    if is_prose and not values.is_random(value):
        return False
    if context.name.startswith(b"--") and context.kind == "token":
        return True
    if compiled(_BASE64).fullmatch(value) and values.is_random(value):
        return True
    cannot_be_code = context.is_variable or context.is_argument
    if value.isdigit():
        return cannot_be_code or context.separator == b": " or context.before.endswith(b'"')
    if not cannot_be_code and (not value[:1].isalnum() or compiled(_CALL).match(value)):
        return False
    expression = compiled(_EXPRESSION).match(value)
    if not expression or any(map(values.is_random, (expression[1] or value).split(b"."))):
        return True
    return _is_in_configuration(value, context, after)


def _is_inside_identifier(value: bytes, context: _Context) -> bool:
    """Whether the colon joins the parts of a longer name, as in `/etc/passwd:1` or an ARN."""
    if context.before.endswith(b"/") and context.separator.startswith(b":"):
        return True
    looks_secret = values.is_random(value) or value[-2:].isdigit()
    return context.separator == b":" and (context.before.endswith(b":") or not looks_secret)


def _is_in_configuration(value: bytes, context: _Context, after: bytes) -> bool:
    """Whether a value that would also parse as code stands in configuration or in a command."""
    is_word = bool(compiled(rb"[A-Za-z\d-]+|[\w.-]*\d[\d!?]!*").fullmatch(value))
    is_listed = after.startswith((b",", b")"))
    ends_line = not after.strip() or after.lstrip().startswith(b"#")
    if context.is_variable and (ends_line or (context.separator == b"=" and not is_listed)):
        is_phrase = not context.before and bool(compiled(_DOTTED_PHRASE).fullmatch(value))
        return is_word or is_phrase or not compiled(rb"[.(\[]").search(value)
    if context.is_variable or context.is_argument:
        return is_word and (values.has_digit(value) or not is_listed)
    if not is_word or is_listed or after.startswith(b";"):
        return False
    if values.has_digit(value):  # It may still be a type, such as Uint8Array.
        return context.kind != "token" or value.islower() or value[-1:].isdigit()
    # A plain word is a password on a line of YAML or of an INI file, and else a variable.
    is_attribute = b"." in context.name and context.separator != b"="
    is_configuration = context.separator == b": " or not (context.before or is_attribute)
    return is_configuration and context.starts_line and ends_line and value.islower()
