"""Whether a value could be a secret, judged by its looks alone."""

import re

MARK = b"[masked"

_STAND_IN = rb"""(?isx)
    # Already masked, cut short, or too little to be a secret
      \[masked | \[private\] | .*\*\*\* | .*xxxx | .{0,8}(?:\.\.\.|\xe2\x80\xa6)$ | \W*$ | .{1,2}$
    # Filled in later: ${X}, $(x), {{ x }}, #{x}, {x}, %(x)s, %s, $x, %X%, @X@, __X__
    | .*(?: \$[{(] | \{\{ | \#\{ | <% | \{[\w.\[\]'!:]*\} | %\( | %[sdv]$ ) | (?:%[-\d.]*[a-z]\W?)+$
    | \$[a-z_]+(?:$|\W) | (?-i:\$[A-Z_\d]+)$ | %\d$ | %\w+%$ | @\w+@$ | __\w+__$
    # Joined to a string that ends with the name: "password=" + x
    | \.\$ | \+[\w.()]+\+$
    # Examples in manuals, Oracle's scott/tiger among them
    | <.*>$ | \[[a-z_ -]*\]$ | .*your[-_ ] | my_?pass(?:word)?$ | tiger$
    # Where the secret is
    | (?: ~ | \.{1,2} | \$\w+ | [a-z]: ) [/\\] | /(?: [\w.-]{1,20}/ | [a-z_.-]+$ )
    | [a-z][a-z+\d]*:// | (?:arn|file|env|vault|classpath):
    | [\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|jks|gpg|pub)$
    # A constant, a version, an option, escaped text or a Java object
    | -?0x[0-9a-f]{1,16}$ | \d+u?<<\d+\W?$ | \d+(?:\.\d+)+$ | --[a-z]
    | (?:\\x..)+$ | .*\\u[0-9a-f]{4} | [a-z]+(?:\.[\w$]+){2,}@[0-9a-f]+$
"""
_PIECE = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SECRET_WORDS = frozenset(
    b"password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys apikey"
    b" auth credential credentials".split()
)
# Passwords that people build around such a word: password123, Password1, hunter2pw, super-secret.
_CHOSEN = rb"\d\d$|^[A-Z][a-z]+\d$|\d[a-z]|^secret$|^(?i:super|very|top|strong)[-_A-Z]"
_ATTRIBUTE = rb"[a-z_]+(?:\.[a-z_]+\d?)+"  # args.key2
_TELLING_BYTES = 128  # so much of a value shows what it is
_SHORTEST_RANDOM = 8
_SHORTEST_PLAIN = 12  # without digits, or in capitals as CRAM-MD5 is
# The words and numbers of a name are longer on average. In base64 they are 1.8, and in hex 2.1.
_RANDOM_PIECE_LENGTH = 3
_WORDY_SHARE = 0.7  # as in `s3_source`, whose other pieces are short
_SHORTEST_TOKEN = 10


def is_stand_in(value: bytes) -> bool:
    """Whether it is a placeholder, or tells where the secret is."""
    return bool(re.match(_STAND_IN, value[:_TELLING_BYTES]))


def is_random(value: bytes) -> bool:
    """Whether a machine made it, as far as its changes of case and its digits tell."""
    value = value[:_TELLING_BYTES]
    lengths = [len(piece) for piece in re.findall(_PIECE, value)]
    in_words = sum(map(len, re.findall(rb"[A-Z]?[a-z]{4,}|[A-Z]{5,}", value)))
    shortest = _SHORTEST_RANDOM if has_digit(value) and not value.isupper() else _SHORTEST_PLAIN
    if not has_digit(value) and (value.islower() or value.isupper()):
        return False
    if re.fullmatch(_ATTRIBUTE, value):
        return False
    if len(value) < shortest or in_words > _WORDY_SHARE * sum(lengths):
        return False
    is_hex = bool(re.fullmatch(rb"[0-9a-f]{20,}", value))
    return is_hex or sum(lengths) < _RANDOM_PIECE_LENGTH * len(lengths)


def has_digit(value: bytes) -> bool:
    return len(value.translate(None, b"0123456789")) < len(value)


def words_in(name: bytes) -> list[bytes]:
    """In lower case: `dbPassword2` has db, password and 2."""
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def is_name(value: bytes) -> bool:
    """Whether it names a secret, as `new-password` and `OAUTH2_TOKEN` do, rather than being one."""
    if _SECRET_WORDS.isdisjoint(words_in(value[:_TELLING_BYTES])) or not re.fullmatch(
        rb"[A-Za-z_][\w.:/-]*", value
    ):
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
