"""Secrets known by the layout around them: Kubernetes secrets, cookies, .netrc, .pgpass."""

import re
from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, matches
from ctxsieve.text.secrets.values import is_name, is_stand_in, is_token

OPENINGS = (b"apiVersion", b"machine ")
"""How the layouts start that go over several lines."""

_KIND = rb"""kind[\\"]*: ?[\\"']*(\w+)"""
_YAML_DATA = rb"(?m)^([ +-]*)(?:data|stringData):\n((?:\1 [^\n]*+\n?)++)"
_YAML_VALUE = rb"""(?m)^[ +-]*+(?:[\w.-]+: ++)?+(?![|>][+-]?$|#)["']?([^\n]+?)["']?$"""
_JSON_DATA = rb"""(")(?:data|stringData)\\*": ?\{([^{}]*+)\}"""
_JSON_VALUE = rb'": ?\\*"((?:[^"\\]|\\[^"\\])+)'
_KIND_DISTANCE = 4096  # the metadata between a manifest's kind and its data
_COOKIES = rb"""cookie[\\"']*: *\[?[\\"']*((?:[\w.%-]+=[^\s;"'\\]*(?:; ?)?)++)"""
_COOKIE = rb"(?i)(?<![\w.%-])(?!expires|domain|path|max-age)[\w.%-]+=([^;]+)"
_NETRC = rb"(?:machine \S+|default(?= login))\s+(?:(?:login|account|port) +\S+\s+)*password +(\S+)"
_PGPASS_PORT = rb":(?:543\d|6432|6543|\*):"
_PGPASS = rb"(?m)^[\w.*-]+:(?:\d{4}|\*):(?:[A-Za-z_][\w-]*|\*):(?:[A-Za-z_][\w.@-]*|\*):(\S+)$"


def find(text: bytes, lowered: bytes) -> Iterator[Span]:
    if b"Secret" in text and re.search(rb"""kind[\\"]*: ?[\\"']*Secret\b""", text):
        yield from _kubernetes(text)
    for header in matches(b"cookie", _COOKIES, lowered):
        cookies = re.compile(_COOKIE).finditer(text, *header.span(1))
        yield from (cookie.span(1) for cookie in cookies if is_token(cookie[1]))
    entries = [*matches(b"machine ", _NETRC, text), *matches(b"default login", _NETRC, text)]
    if re.search(_PGPASS_PORT, text):
        entries += re.finditer(_PGPASS, text)
    yield from (e.span(1) for e in entries if not (is_stand_in(e[1]) or is_name(e[1])))


def _kubernetes(text: bytes) -> Iterator[Span]:
    for section, value in ((_YAML_DATA, _YAML_VALUE), (_JSON_DATA, _JSON_VALUE)):
        for data in re.finditer(section, text):
            if _kind_of(text, data) == b"Secret":
                values = re.compile(value).finditer(text, *data.span(2))
                yield from (each.span(1) for each in values if not is_stand_in(each[1]))


def _kind_of(text: bytes, data: re.Match[bytes]) -> bytes:
    """kubectl sorts keys, so that the kind follows the data. People put it first."""
    following = re.compile(rb"""[\s,\\"+-]*""" + _KIND).match(text, data.end())
    if following and b"---" not in following[0]:
        return following[1]
    earlier = re.findall(_KIND, text[max(0, data.start() - _KIND_DISTANCE) : data.start()])
    return bytes(earlier[-1]) if earlier else b""
