"""Secrets known by their own form, wherever they stand. A prefix stays, to show the kind."""

import re
from collections.abc import Iterator

from ctxsieve.text.secrets.spans import Span, matches
from ctxsieve.text.secrets.values import is_name, is_random, is_stand_in, is_token


def _after(*prefixes: str) -> str:
    """Where one of `prefixes` ends that starts a word, or follows an escaped line end."""
    alone = (rf"(?<={each})(?:(?<![A-Za-z0-9]{each})|(?<=\\[nt]{each}))" for each in prefixes)
    return "(?:" + "|".join(alone) + ")"


# Forms that share a character share a scan. Its pattern turns most places away, and only what is
# left is tried against the forms, in each of which the last group is the secret.
_FORMS = {
    r"_(?<=[a-z1]_)(?=[A-Za-z0-9]{20}|pat_\w{30})": (
        _after("gh[pousr]_", "npm_", "hf_", "gsk_", "r8_", "lin_api_", "ntn_", "sbp_", "glsa_")
        + r"([A-Za-z0-9]{30,}(?:_[0-9a-f]{8})?)",
        r"(?<=github_)pat_(\w{30,})",
        _after("[sr]k_live_", "[sr]k_test_", "whsec_", "shpat_", "do[opr]_v1_") + r"(\w{20,})",
    ),
    r"-(?<=[abeikprstxyX]-)(?<![a-z]{7}-)(?=[\w-]{20})(?![a-z-]{20})": (
        _after("sk-", "glpat-", "glrt-", "GOCSPX-", "xai-", "pplx-", "tskey-")
        # Unlike a name such as sk-2041-AddExport-v2, a key has a long stretch without a hyphen.
        + r"(?=[\w-]{0,60}?(?![a-z]{16})\w{16})([\w-]{20,})",
        r"(?<=pypi-)(AgE[\w-]{20,})",
        _after("xox[abeprs]-", "xapp-") + r"(\d[\w-]{9,})",
    ),
    r"A(?=[KS]IA|Iza|GE-S|A(?<=\d:AA))": (
        r"[KS]IA(?<![A-Z0-9]....)([A-Z0-9]{16})\b",
        "Iza" + _after("AIza") + r"([\w-]{35})",
        r"GE-SECRET-KEY-([A-Z0-9]{50,})",
        r"A(?<=\d{8}:AA)([\w-]{30,})",  # a Telegram bot's
    ),
    r"J(?<=eyJ)(?<![_-]eyJ)": (_after("eyJ") + r"([\w-]{8,2048}+\.eyJ[\w-]{8,}+\.[\w-]*)",),  # JWT
    r"\.(?<=[9Gs]\.)(?=[\w-]{22}|slack)": (
        _after(r"ya29\.", r"hvs\.") + r"([\w.-]{24,})",
        _after(r"SG\.") + r"([\w-]{22}\.[\w-]{43})",
        r"(?<=hooks\.)slack\.com/services/([\w/]{20,})",
    ),
    r"/api/webhooks/": (r"\d{15,}/([\w-]{20,})",),  # Discord's
}
# Not a port before a query that holds an address, nor an image's tag before its digest.
_IN_URL = (
    rb"""://(?:[^\s:/"'<>]{0,256}+:(?!\d+[?#,;|])([^\s/"<>]{1,2048})|(?<=https://)([\w-]{20,256}+))"""
    rb"@(?!sha\d+:)(?=[\w\[${%])"
)
_IN_GO_DSN = rb"[\w.-]:([^\s:/\"'`]{1,256})@tcp\($"
_AUTHORIZATION = (
    rb"""authorization[\\"'\]]* *(?::|=>?|,) *\[?[fb]?[\\"']*(?:[a-z]{3,9} +)?([\w.~+/=:-]{8,}+)"""
    rb"(?![(\[])"
)
_BEARER = rb"bearer +([\w.~+/-]{8,}=*)"
_KEY_BEGINS = rb"-----BEGIN[A-Z0-9 ]{0,20} PRIVATE KEY(?: BLOCK)?-----"
_KEY_LINE = rb"(?:(?<=\\n)|(?<![\\A-Za-z0-9+/]))[A-Za-z0-9+/]{32,}+=*|-----(?:END|BEGIN)"
_KEY_LAST_LINE = rb"(?:\\n|\s|\")([A-Za-z0-9+/=]++)(?=\\[rn]|\n| -----END|\")"
_KEY_GAP = 300  # between two lines of a key, for its headers or a log's prefix


def find(text: bytes, lowered: bytes) -> Iterator[Span]:
    yield from _prefixed(text)
    yield from _in_urls(text)
    yield from _in_headers(text, lowered)
    for opening in matches(b"-----BEGIN", _KEY_BEGINS, text):
        yield from _private_key(text, opening.end())


def _prefixed(text: bytes) -> Iterator[Span]:
    for start, forms in _FORMS.items():
        sign = start.partition("(")[0].replace("\\", "").encode()
        for place in matches(sign, start.encode(), text):
            found = re.compile("|".join(forms).encode()).match(text, place.end())
            if found and not is_stand_in(found[found.lastindex or 0]):
                yield found.span(found.lastindex or 0)


def _in_urls(text: bytes) -> Iterator[Span]:
    if b"@" not in text:
        return
    for url in matches(b"://", _IN_URL, text):
        password, token = url.groups()
        if is_random(token) if token else not (is_stand_in(password) or is_name(password)):
            yield url.span(url.lastindex or 0)
    for address in matches(b"@tcp(", rb"@tcp\(", text):
        dsn = re.compile(_IN_GO_DSN).search(text, max(0, address.start() - _KEY_GAP), address.end())
        if dsn and not (is_stand_in(dsn[1]) or is_name(dsn[1])):
            yield dsn.span(1)


def _in_headers(text: bytes, lowered: bytes) -> Iterator[Span]:
    for sign, pattern in ((b"authorization", _AUTHORIZATION), (b"bearer ", _BEARER)):
        for header in matches(sign, pattern, lowered):
            value = text[slice(*header.span(1))]
            is_encoded = b"basic " in header[0] and not (value.islower() or value.istitle())
            if is_token(value) or (is_encoded and len(value) % 4 == 0 and not is_name(value)):
                yield header.span(1)


def _private_key(text: bytes, start: int) -> Iterator[Span]:
    """Only its lines of base64, so that code between two markers stays, as a log's prefixes do."""
    at = start
    while line := re.compile(_KEY_LINE).search(text, at, at + _KEY_GAP + _KEY_GAP):
        if line[0].startswith(b"-"):
            if at > start:
                last_lines = re.compile(_KEY_LAST_LINE).finditer(text, at, line.end())
                yield from (_joined(text, at, last.span(1)) for last in last_lines)
            return
        # The search has ended early, and a key may be all on one line.
        line = re.compile(_KEY_LINE).match(text, line.start()) or line
        if line.start() > at + _KEY_GAP or (at == start and not is_random(line[0])):
            return
        yield line.span() if at == start else _joined(text, at, line.span())
        at = line.end()


def _joined(text: bytes, previous_end: int, span: Span) -> Span:
    """Lines with nothing between them share one marker."""
    gap = text[previous_end : span[0]].replace(b"\\n", b"").replace(b"\\r", b"")
    return span if gap.strip() else (previous_end, span[1])
