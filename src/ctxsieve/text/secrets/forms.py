"""Secrets that stand in a fixed form right beside their sign."""

from collections.abc import Iterator

from ctxsieve.text.secrets import values
from ctxsieve.text.secrets.signs import CLOSING, OPENING
from ctxsieve.text.secrets.spans import Span, compiled, line_before

_LOOKS = {
    "any": values.is_real,
    "basic": values.is_basic_auth,
    "key": values.is_key,
    "password": values.is_password,
    "password in URL": values.is_password_in_url,
    "strong": values.is_strong,
    "token": values.is_token,
}


def find(text: bytes, sign: bytes, places: list[Span]) -> Iterator[Span]:
    _, pattern, looks = OPENING.get(sign) or CLOSING[sign]
    form = compiled(pattern)
    for start, end in places:
        if sign in OPENING:
            found = form.match(text, end)
        else:
            found = form.search(text, start - len(line_before(text, start)), start)
        if found:
            groups = enumerate(found.groups(), 1)
            yield from (found.span(at) for at, value in groups if value and _LOOKS[looks](value))
