"""Secrets known by the layout around them: Kubernetes secrets, private keys and cookies."""

import re
from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, compiled, line_after
from ctxsieve.text.secrets.values import is_placeholder, is_random, is_strong, is_token

LONGEST_KEY = 16_384  # An 8192-bit RSA key is 6,400 B, before indentation or log prefixes.

_KIND = rb"""kind[\\"]*: ?[\\"']*(\w+)"""
_YAML_DATA = rb"(?m)^([ +-]*)(?:data|stringData):\n((?:\1 [^\n]*+\n?)++)"
_YAML_VALUE = rb"""(?m)^[ +-]*+(?:[\w.-]+: ++)?+(?![|>][+-]?$|#)["']?([^\n]+?)["']?$"""
_JSON_DATA = rb"""(")(?:data|stringData)\\*": ?\{([^{}]*+)\}"""
_JSON_VALUE = rb'": ?\\*"((?:[^"\\]|\\[^"\\])+)'
_KIND_DISTANCE = 4096  # A manifest's metadata lies between its kind and its data.
_COOKIES = rb"""(?:[\\"']*: *\[?| (?=["'])|(?<=["']))[\\"']*((?:[\w.%-]+=[^\s;"'\\]*(?:; ?)?)++)"""
_COOKIE = rb"(?i)(?<![\w.%-])(?!expires|domain|path|max-age)[\w.%-]+=([^;]+)"
_ARGUMENT = (
    rb"""(?<![\w/\\.@:-])(?!-)[^\s"'`,:;/\\()=>]++(?![/\\(=])|(?<=\w:)[\w!#$%&*?^]++(?!\S)"""
)
_KEY_BEGINS = rb"[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = rb"(?:(?<=\\n)|(?<![\\A-Za-z0-9+/]))[A-Za-z0-9+/]{32,}+=*|-----(?:END|BEGIN)"
_KEY_LAST_LINE = rb"(?:\\n|\s|\")(?!/+ )([A-Za-z0-9+/=]++)(?=\\[rn]|\n| -----END|\")"
_KEY_GAP = 300  # Headers or a log's prefix may lie between two lines of a key.


def _arguments(text: bytes, stretches: list[Span]) -> Iterator[Span]:
    """Finds strong passwords among the further arguments of a command that takes one."""
    for at, limit in stretches:
        words = compiled(_ARGUMENT).finditer(text, at, min(limit, at + len(line_after(text, at))))
        yield from (word.span() for word in words if is_strong(word[0]))


def _cookies(text: bytes, stretches: list[Span]) -> Iterator[Span]:
    """A header is read once and to its end, however many of its names have the keyword too."""
    done = 0
    for at, _ in stretches:
        if at >= done and (header := compiled(_COOKIES).match(text, at)):
            cookies = compiled(_COOKIE).finditer(text, *header.span(1))
            yield from (cookie.span(1) for cookie in cookies if is_token(cookie[1]))
            done = header.end()


def _kubernetes(text: bytes, stretches: list[Span]) -> Iterator[Span]:
    for section, value in ((_YAML_DATA, _YAML_VALUE), (_JSON_DATA, _JSON_VALUE)):
        for data in re.finditer(section, text):
            if _kind_of(text, data) == b"Secret":
                values = compiled(value).finditer(text, *data.span(2))
                yield from (each.span(1) for each in values if not is_placeholder(each[1]))


def _kind_of(text: bytes, data: re.Match[bytes]) -> bytes:
    """kubectl sorts keys, so that the kind follows the data. People put it first."""
    following = compiled(rb"""[\s,\\"+-]*""" + _KIND).match(text, data.end())
    if following and b"---" not in following[0]:
        return following[1]
    earlier = re.findall(_KIND, text[max(0, data.start() - _KIND_DISTANCE) : data.start()])
    return bytes(earlier[-1]) if earlier else b""


def _private_keys(text: bytes, stretches: list[Span]) -> Iterator[Span]:
    for at, _ in stretches:
        if opening := compiled(_KEY_BEGINS).match(text, at):
            yield from _private_key(text, opening.end())


def _ends_of_private_keys(text: bytes, stretches: list[Span]) -> Iterator[Span]:
    """Finds the last lines of a key whose first line is missing, as after `tail`."""
    floor = 0
    for end, _ in stretches:
        if compiled(_KEY_BEGINS).match(text, end):
            start = end - len(b"-----END")
            lines = compiled(_KEY_LINE).finditer(text, max(floor, start - LONGEST_KEY), start)
            first = start
            for line in reversed(list(lines)):
                if line[0].startswith(b"-") or line.end() < first - _KEY_GAP:
                    break
                first = line.start() if is_random(line[0]) else first
            yield from _private_key(text, first)
        floor = end


def _private_key(text: bytes, start: int) -> Iterator[Span]:
    """Finds only lines of base64, so that a log's prefixes and code between two markers stay."""
    at = start
    while line := compiled(_KEY_LINE).search(text, at, at + _KEY_GAP + _KEY_GAP):
        if line[0].startswith(b"-"):
            if at > start:
                last_lines = compiled(_KEY_LAST_LINE).finditer(text, at, line.end())
                yield from (_joined(text, at, last.span(1)) for last in last_lines)
            return
        # The search has ended early, and a key may be all on one line.
        line = compiled(_KEY_LINE).match(text, line.start()) or line
        if line.start() > at + _KEY_GAP or (at == start and not is_random(line[0])):
            return
        yield line.span() if at == start else _joined(text, at, line.span())
        at = line.end()


def _joined(text: bytes, previous_end: int, span: Span) -> Span:
    """Lines with nothing between them share one marker."""
    gap = text[previous_end : span[0]].replace(b"\\n", b"").replace(b"\\r", b"")
    return span if gap.strip() else (previous_end, span[1])


FINDERS = {
    b"-----BEGIN": _private_keys,
    b"-----END": _ends_of_private_keys,
    # These take a password somewhere among their arguments.
    **dict.fromkeys(
        b"net user ,net use ,lftp ,mc alias set ,-keychain ,ssh-keygen ,add_user ,change_password ,"
        b"put-parameter ,vault login ,ConvertTo-SecureString ,acl setuser ,stats auth ,login with ,"
        b" secret 0 ,.getConnection(,jwt.sign(,jwt.verify(,jwt.encode(,jwt.decode(".split(b","),
        _arguments,
    ),
    **dict.fromkeys((b"cookie", b" -b '", b' -b "'), _cookies),
    **dict.fromkeys((b"kind: Secret", b'kind: "Secret', b'kind": "Secret'), _kubernetes),
    **dict.fromkeys((b'kind":"Secret', rb"kind\":\"Secret"), _kubernetes),
}
