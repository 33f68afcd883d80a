"""Whether a value could be a secret, judged by its looks alone."""

from binascii import a2b_base64
from functools import lru_cache

from ctxsieve.text.secrets.spans import compiled

REMEMBERED = 256
"""So many verdicts are cached, since a log repeats its values and one value is judged twice."""

_PLACEHOLDER = rb"""(?isx)
    # Already masked, cut short, or too little to be a secret
      \[masked | \[private\] | .*\*\*\* | .*xxxx | \W*$ | .{1,2}$ | %\w\w$ | 0{8,}$
    | .{0,14}(?:\.\.\.|\xe2\x80\xa6).{0,4}$
    # Filled in later: ${X}, $(x), {{ x }}, #{x}, {x}, %(x)s, %s, $x, %X%, @X@, __X__
    | .*(?: \$[{(] | \{\{ | \#\{ | <% | \{[\w.\[\]'!:]*\} | %\( | %[sdv]$ ) | (?:%[-\d.]*[a-z]\W?)+$
    | \$[a-z_]+(?:$|\W) | (?-i:\$[A-Z_\d]+)$ | %\d$ | %\w+%$ | @\w+@$ | __\w+__$
    | [\w:]{0,10} \$ (?: [a-z][a-z\d]*_\w{3,} | (?-i:[a-z]+(?:[A-Z][a-z]{3,})+) ) (?:$|&)
    # Joined to a string that ends with the name: "password=" + x
    | \.\$ | \+[\w.()]+\+$
    # Examples in manuals, Oracle's scott/tiger among them
    | <.*>$ | <[a-z]+$ | \[[a-z_ =-]*\]$ | .*your[-_ ] | your[a-z]+$ | tiger$ | [a-z]+_$
    # Where the secret is
    | (?: ~ | \.{1,2} | \$\w+ | [a-z]: ) [/\\] | /(?: (?![a-z\d/]*[+=]) [\w.-]{1,20}/ | [a-z_.-]+$ )
    | [a-z][a-z+\d]*:// | (?:arn|urn|file|env|vault|classpath):
    | [\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|jks|gpg|pub)$
    # A constant, a version, an option, escaped text or a Java object
    | -?0x[0-9a-f]{1,16}$ | \d+u?<<\d+\W?$ | \d+(?:\.\d+)+$ | --[a-z]
    | (?:\\x..)+$ | .*\\u[0-9a-f]{4} | [a-z]+(?:\.[\w$]+){2,}@[0-9a-f]+$
"""
_PIECE = rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_SECRET_WORDS = frozenset(
    b"password passwords passwd pass pwd pw passphrase secret secrets token tokens key keys apikey"
    b" auth credential credentials passcode salt".split()
)
# Passwords that people build around such a word: password123, Password1, hunter2pw, super-secret.
_HUMAN_PASSWORD = rb"\d\d$|^[A-Z][a-z]+\d$|\d[a-z]|^(?i:super|very|top|strong)[-_A-Z]"
_PLAIN_WORDS = rb"([A-Za-z][A-Za-z_ .-]{0,40})@?|([a-z]+)(?:[12]|32)"  # test1 and bytes32 count.
_COMMON_ENDING = rb"(?<=.)(?:pass(?:word)?|secret)$"  # This finds testpass and notasecret.
_SLUG = rb"[a-z]+\d{0,2}(?:[-:/](?:[a-z]+\d{0,2}|\d{1,3}))+"  # This matches incident-42.
_STRONG = rb"(?=.*[A-Za-z])[^\s()\[\]{}<>,]{8,}"
_MATERIAL = rb"(?=.*[a-z])(?=.*[A-Z])(?:[\w+/-]{38,86}==?|[A-Za-z\d]{32,64})"
_TOKEN = rb"[\w.~+/=:|!@#%^*&$-]{8,}"
_SYMBOL = rb"[!#$%&*?^]|@[^.@]*+$"  # An address has a dot after its @.
_IDENTIFIER = rb"[a-z_]+(?:\.[a-z_]+\d?)+|[A-Z]+(?:_[A-Z]+(?:\d[A-Z]?)?)+"
_SAMPLE_BYTES = 128  # So much of a value shows what it is.
_SHORTEST_RANDOM = 8
_SHORTEST_PLAIN = 10  # This holds for a value without digits, or in capitals like CRAM-MD5.
# The words and numbers of a name are longer on average. In base64 they are 1.8, and in hex 2.1.
_RANDOM_PIECE_LENGTH = 3
_WORDY_SHARE = 0.7  # `s3_source` is mostly one word, although its other pieces are short.
_LONG_RUN = rb"(?=\d*+[A-Za-z])[A-Za-z\d]{16,}"
_VOWEL_SHARE = 0.2  # Names have twice this share of vowels, and base64 has 0.16.
_SHORTEST_TOKEN = 10
_SHORTEST_KEY = 20
# A value made of these alone is a type, a state, or a default or an example that all know.
_COMMON_WORDS = frozenset(
    b"true false null none nil undefined yes no on off ok required optional string str text bytes"
    b" bool boolean int number any unknown hidden empty unset redacted masked filtered default"
    b" passed failed skipped error invalid missing enabled disabled include omit value input self"
    b" this test testing my some nota replace example sample demo dummy fake placeholder foo bar"
    b" baz foobar changeme changeit change me notused unused secret password root admin user guest"
    b" wrong void file deadbeef anonymous postgres mysql".split()
)


@lru_cache(maxsize=REMEMBERED)
def is_placeholder(value: bytes) -> bool:
    """Whether it is a placeholder, or tells where the secret is."""
    return bool(compiled(_PLACEHOLDER).match(value[:_SAMPLE_BYTES]))


def is_real(value: bytes) -> bool:
    return not is_placeholder(value)


def is_password(value: bytes) -> bool:
    """Whether it can be one, in a place where little else stands."""
    # `docker run --name mysql -p3306:3306` publishes a port.
    is_ports = b":" in value and value.translate(None, b":.").isdigit()
    return not (is_ports or is_common(value) or is_placeholder(value) or is_name(value))


@lru_cache(maxsize=REMEMBERED)
def is_strong(value: bytes) -> bool:
    """Whether it looks like a password even in a place where other things stand too."""
    if not compiled(_STRONG).fullmatch(value) or not is_password(value):
        return False
    return is_random(value) or (has_digit(value) and bool(compiled(_SYMBOL).search(value)))


def is_password_in_url(value: bytes) -> bool:
    """With a slash in it, it may as well be the path of a URL that has no password."""
    return is_strong(value.strip(b"/")) if b"/" in value else is_password(value)


def is_key(value: bytes) -> bool:
    return len(value) >= _SHORTEST_KEY and is_token(value) and is_random(value)


def is_material(value: bytes) -> bool:
    """Whether it is a key in base64. One in hex may as well be a hash."""
    return bool(compiled(_MATERIAL).fullmatch(value)) and is_key(value)


def is_basic_auth(value: bytes) -> bool:
    """Whether it is a user's name and password in base64."""
    decoded = a2b_base64(value[: len(value) // 4 * 4] + b"==")
    pair = compiled(rb"[ -9;-~]*+:([ -~]+)").fullmatch(decoded)
    return bool(pair and is_password(pair[1]))


def is_common(value: bytes) -> bool:
    plain = compiled(_PLAIN_WORDS).fullmatch(value)
    words = words_in(plain[1] or plain[2]) if plain else [b""]
    return all(compiled(_COMMON_ENDING).sub(b"", word) in _COMMON_WORDS for word in words)


@lru_cache(maxsize=REMEMBERED)
def is_random(value: bytes) -> bool:
    """Whether a machine made it, as far as its changes of case and its digits tell."""
    value = value[:_SAMPLE_BYTES]
    shortest = _SHORTEST_RANDOM if has_digit(value) and not value.isupper() else _SHORTEST_PLAIN
    if len(value) < shortest or compiled(_IDENTIFIER).fullmatch(value):
        return False
    if not has_digit(value) and (value.islower() or value.isupper()):
        return False
    if any(map(_is_garbled, compiled(_LONG_RUN).findall(value))) and not names_secret(value):
        return True
    lengths = [len(piece) for piece in compiled(_PIECE).findall(value)]
    in_words = sum(map(len, compiled(rb"[A-Z]?[a-z]{4,}|[A-Z]{5,}").findall(value)))
    is_wordy = in_words > _WORDY_SHARE * sum(lengths)
    return not is_wordy and sum(lengths) < _RANDOM_PIECE_LENGTH * len(lengths)


def _is_garbled(run: bytes) -> bool:
    """Whether digits are strewn all over it, or it has too few vowels to be read out."""
    vowels = len(run) - len(run.translate(None, b"aeiouAEIOU"))
    return vowels < _VOWEL_SHARE * len(run) or bool(compiled(rb"(?:\d\D+){3}\d").search(run))


def has_digit(value: bytes) -> bool:
    return len(value.translate(None, b"0123456789")) < len(value)


def words_in(name: bytes) -> list[bytes]:
    """Splits a name into words in lower case, so `dbPassword2` gives db, password and 2."""
    return [piece.lower() for piece in compiled(_PIECE).findall(name)]


def names_secret(value: bytes) -> bool:
    return not _SECRET_WORDS.isdisjoint(words_in(value[:_SAMPLE_BYTES]))


def is_name(value: bytes) -> bool:
    """Whether it names a secret, as `new-password` and `OAUTH2_TOKEN` do, rather than being one."""
    if not (names_secret(value) and compiled(rb"[A-Za-z_][\w.:/-]*").fullmatch(value)):
        return False
    return not (compiled(_HUMAN_PASSWORD).search(value) or is_random(value))


def is_token(value: bytes) -> bool:
    """Whether it can be a key or a token, which unlike a password is never a plain word."""
    if not compiled(_TOKEN).fullmatch(value) or is_placeholder(value) or is_name(value):
        return False
    if compiled(_SLUG).fullmatch(value) and not names_secret(value):
        return False
    is_mixed = has_digit(value) and bool(compiled(rb"[A-Za-z]{2}").search(value))
    return is_random(value) or (is_mixed and len(value) >= _SHORTEST_TOKEN)
