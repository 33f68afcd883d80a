"""Whether a value could be a secret, judged by its looks alone."""

import re
from collections.abc import Iterator

Span = tuple[int, int]

MARK = b"[masked"

_PLACEHOLDER = (
    rb"(?is)\[masked|\[private\]"
    rb"|.*?(?:\$[{(]|\{\{|#\{|%\(|<%|\{[\w.\[\]'!:]*\}|\*\*\*|xxxx|your[-_ ])"
    rb"|\$[a-z_]+(?:$|\W)|(?-i:\$[A-Z_\d]+)$|[$%]\d$|(?:%[-\d.]*[a-z]\W?)+$|%\w+%$|@\w+@$|__\w+__$"
    rb"|tiger$|my_?pass(?:word)?$|(?:\\x..)+$|.{1,2}$|-?0x[0-9a-f]{1,16}$"
    rb"|<.*>$|\[[a-z_ -]*\]$|.{0,8}(?:\.\.\.|\xe2\x80\xa6)$|\W*$"
)
_LOCATION = (
    rb"(?:~|\.{1,2}|\$\w+|[A-Za-z]:)[/\\]|[a-z][a-z+\d]*://|(?:arn|file|env|vault|classpath):"
    rb"|[a-z]+(?:\.[\w$]+){2,}@[0-9a-f]+$"  # a Java object
    rb"|/(?:[\w.-]{1,20}/|[a-z_.-]+$)|[\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|jks|gpg|pub)$"
)
_PIECE = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SECRET_WORDS = frozenset(
    b"password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys apikey"
    b" auth credential credentials".split()
)
# Passwords that people build around such a word: password123, Password1, hunter2pw, super-secret.
_CHOSEN = rb"\d\d$|^[A-Z][a-z]+\d$|\d[a-z]|^secret$|^(?i:super|very|top|my|strong)[-_A-Z]"
_SHORTEST_RANDOM = 8
# The words and numbers of a name are longer on average. In base64 they are 1.8, and in hex 2.1.
_RANDOM_PIECE_LENGTH = 3
_WORDY_SHARE = 0.7  # as in `s3_source`, whose other pieces are short
_SHORTEST_TOKEN = 10


def matches(sign: bytes, pattern: bytes, text: bytes) -> Iterator[re.Match[bytes]]:
    """Of `pattern`, which cannot match before the first `sign` and is not compiled without one."""
    start = text.find(sign)
    return re.compile(pattern).finditer(text, start) if start >= 0 else iter(())


def is_stand_in(value: bytes) -> bool:
    """Whether it is a placeholder, or tells where the secret is."""
    return bool(re.match(_PLACEHOLDER, value) or re.match(_LOCATION, value))


def is_random(value: bytes) -> bool:
    """Whether a machine made it, as far as its changes of case and its digits tell."""
    lengths = [len(piece) for piece in re.findall(_PIECE, value)]
    in_words = sum(map(len, re.findall(rb"[A-Z]?[a-z]{4,}|[A-Z]{5,}", value)))
    if sum(lengths) < _SHORTEST_RANDOM or in_words > _WORDY_SHARE * sum(lengths):
        return False
    longest = _RANDOM_PIECE_LENGTH if has_digit(value) else _RANDOM_PIECE_LENGTH - 1
    return sum(lengths) < longest * len(lengths) or bool(re.fullmatch(rb"[0-9a-f]{20,}", value))


def has_digit(value: bytes) -> bool:
    return len(value.translate(None, b"0123456789")) < len(value)


def words_in(name: bytes) -> list[bytes]:
    """In lower case: `dbPassword2` has db, password and 2."""
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def is_name(value: bytes) -> bool:
    """Whether it names a secret, as `new-password` and `OAUTH2_TOKEN` do, rather than being one."""
    if _SECRET_WORDS.isdisjoint(words_in(value)) or not re.fullmatch(rb"[A-Za-z_][\w.:/-]*", value):
        return False
    return not (re.search(_CHOSEN, value) or is_random(value))


def is_token(value: bytes) -> bool:
    """Whether it can be a key or a token, which unlike a password is never a plain word."""
    if (
        not re.fullmatch(rb"[\w.~+/=:|!@#%^*&$-]{8,}", value)
        or is_stand_in(value)
        or is_name(value)
    ):
        return False
    is_mixed = has_digit(value) and bool(re.search(rb"[A-Za-z]{2}", value))
    return is_random(value) or (is_mixed and len(value) >= _SHORTEST_TOKEN)
