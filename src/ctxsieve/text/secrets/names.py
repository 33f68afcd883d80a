"""Which names announce a secret, such as `DB_PASS`, `apiKey` and `--token`."""

from functools import lru_cache
from typing import Literal

from ctxsieve.text.secrets.values import words_in

Kind = Literal["password", "token", "key"]
"""A password may be a plain word, a token has digits at least, and a key is long and random."""

STEMS = {
    b"pass": rb"(?:word|wd|phrase)?",
    b"pw": rb"d?",
    b"secret": rb"",
    b"token": rb"",
    b"key": rb"(?:(?<=[\w?&-]key)|(?<=api key))(?:_base|-data)?",
    b"auth": rb"",
    b"credential": rb"s?",
    b"sess": rb"(?:(?:ion)?id|ion(?==))",
}
"""Each such name ends in one of these, in lower case, and what its pattern adds."""

_PASSWORDS = tuple(
    b"password passwd passphrase sshpass requirepass dbpass storepass keypass rootpw bindpw".split()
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
    b" subscription admin service role shared session hmac".split()
)
# An agent needs `nextPageToken` for its next request, and `has_password` holds none.
_NO_SECRET = frozenset(
    b"public pub next page continuation cursor sync pagination cancel idempotency cache has is"
    b" existing one empty change forgot".split()
)


@lru_cache(maxsize=1024)
def kind_named(name: bytes) -> Kind | None:
    words = (word for word in words_in(name) if word not in (b"base", b"data") and word.isalpha())
    *_, owner, last = b"", b"", *words
    is_variable = name.isupper()
    if owner in _NO_SECRET and not (is_variable and last in _PASSWORDS):
        return None
    if b"publickey" in name.lower():
        return None
    if last.endswith(_PASSWORDS) or (owner, last) == (b"secret", b"key"):
        return "password"
    if last in (b"pass", b"pwd", b"pw", b"secret"):
        # Alone, `PASS` is a test's verdict, and `Pwd` a part of a connection string.
        if owner in _PASSWORD_OWNERS or (is_variable and name != b"PASS") or name == b"Pwd":
            return "password"
        return "token" if last == b"secret" or name in (b"pass", b"pwd") else None
    if last.endswith(_TOKENS) or last in (b"auth", b"credential", b"credentials"):
        return "token"
    if last == b"key" and owner in _KEY_PURPOSES:
        return "token"
    is_session = last.endswith((b"session", b"sessionid", b"sessid"))
    return "key" if is_session or (last == b"key" and (is_variable or not owner)) else None
