"""Which names announce a secret, such as `DB_PASS`, `apiKey` and `--token`."""

from functools import lru_cache
from typing import Literal

from ctxsieve.text.secrets.values import words_in

Kind = Literal["phrase", "password", "token", "key", "material"]
"""A kind says what the value must look like. A phrase may be a sentence, and a password a word.
A token has digits, and a key is long and random. Key material, under other keys' names, is base64.
"""

KEYWORDS = frozenset(
    b"pass password passwd passphrase passcode pw pwd psk secret token key auth credential"
    b" credentials sessionid sessid salt pepper encrypt _pat _cookie sonar.login".split()
)
"""A secret's name holds one of these, at the end of a word."""

_PASSWORDS = tuple(
    b"password passwd passcode sshpass requirepass dbpass storepass keypass rootpw bindpw"
    b" masterauth".split()
)
_TOKENS = (b"token", b"secret", b"apikey", b"accesskey", b"secretkey", b"privatekey")
# A `pass` is more often a compiler's, and a `key` a table's. These words in front make it a secret.
_PASSWORD_OWNERS = frozenset(
    b"db database mysql pg postgres sql mongo redis rabbitmq default smtp mail email ftp ssh ldap"
    b" admin root user auth key store become client consumer app api jwt session cookie webhook"
    b" signing shared".split()
)
_KEY_PURPOSES = frozenset(
    b"api access private encryption signing master license app application auth client account"
    b" subscription admin service role shared hmac preshared unseal primary secondary"
    b" consumer write deploy recovery stream routing integration instrumentation webhook crypto"
    b" cipher aes jwt function sdk".split()
)
_PUBLIC_KEYS = frozenset(
    b"host ssh rsa dsa verify site publishable peer authorized partition row sort object range"
    b" start evaluated websocket".split()
)
# An agent needs `nextPageToken` for its next request, and `has_password` holds none.
_NO_SECRET = frozenset(
    b"public pub next page continuation cursor sync pagination cancel idempotency cache has is"
    b" existing one empty change forgot reset".split()
)
# These may follow the telling word, as in `secret_key_base` and `DB_PASSWORD_PROD`.
_QUALIFIERS = frozenset(
    b"base value string text plain b hex v confirm confirmation old new prod production"
    b" staging dev test live local".split()
)
# Any other word may follow it in a variable, as in `TOKEN_GITHUB`, unless it is about the secret.
_DETAILS = frozenset(
    b"id ids arn name address contract hash sha digest fingerprint version url uri path file"
    b" prefix pattern regex chars alphabet charset public".split()
)


def kind_in_line(name: bytes, before: bytes) -> Kind | None:
    """`key` and `token` tell little alone, so they are judged by `before`, the line up to them."""
    word = name.lower()
    if word not in (b"key", b"token"):
        return kind_named(name)
    if before.endswith((b"?", b"&")):
        is_badge = b"badge" in before or b"shields.io" in before
        return None if is_badge else "key" if word == b"key" else "token"
    # "API key" and "page token" are names as well.
    owner = before[:-1].rpartition(b" ")[2] if before.endswith(b" ") else b""
    return kind_named(b"%s %s" % (owner.lower(), name) if owner.isalpha() else name)


@lru_cache(maxsize=1024)
def kind_named(name: bytes) -> Kind | None:
    words = [word for word in words_in(name) if word.isalpha()]
    while words and words[-1] in _QUALIFIERS:
        words.pop()
    if kind := _kind_ending(words, name):
        return kind
    is_inside = b"API_KEY" in name or any(word.endswith(_PASSWORDS + _TOKENS) for word in words)
    is_about = not (_DETAILS.isdisjoint(words) and _NO_SECRET.isdisjoint(words))
    return "key" if name.isupper() and is_inside and not is_about else None


def _kind_ending(words: list[bytes], name: bytes) -> Kind | None:
    """Judges a name by its last word and by its owner, the word before, as in `db_pass`."""
    *_, owner, last = b"", b"", *words
    is_variable = name.isupper()
    if owner in _NO_SECRET and not (is_variable and last in _PASSWORDS):
        return None
    if b"publickey" in name.lower():
        return None
    if last in (b"passphrase", b"psk"):
        return "phrase"
    if last.endswith(_PASSWORDS) or (owner, last) == (b"secret", b"key"):
        return "password"
    if last in (b"pass", b"pwd", b"pw", b"secret"):
        # Alone, `PASS` is a test's verdict, and `Pwd` a part of a connection string.
        if owner in _PASSWORD_OWNERS or (is_variable and name != b"PASS") or name == b"Pwd":
            return "password"
        return "token" if last == b"secret" or name in (b"pass", b"pwd") else None
    if (owner, last) == (b"key", b"data"):  # A kubeconfig has this name.
        return "token"
    if last.endswith(_TOKENS) or last in (b"auth", b"credential", b"credentials"):
        return "token"
    if last == b"key" and owner in _KEY_PURPOSES:
        return "token"
    if last in (b"salt", b"pepper"):
        return "password" if is_variable and owner else "key"
    if last in (b"key", b"pat", b"cookie") and (is_variable or name == b"--key"):
        return "key"
    if last in (b"key", b"encrypt"):
        return None if owner in _PUBLIC_KEYS else "material"
    is_session = last.endswith((b"sessionid", b"sessid"))
    is_login = name.endswith(b"sonar.login") or (owner, last) == (b"secret", b"id")
    return "key" if is_session or is_login else None
