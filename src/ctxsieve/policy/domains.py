"""Matches URLs against `WebFetch(domain:...)` rules."""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from ctxsieve.policy.permissions import Permission


def host_name(url: str) -> str:
    try:
        return _as_looked_up(urlsplit(url.strip()).hostname or "")
    except ValueError:  # Such a URL cannot be fetched either.
        return ""


def covers_host(rule: Permission, host: str) -> bool:
    """A leading `*.` stands for any subdomains. Another `*` stays between two dots."""
    if rule.specifier in ("", "domain:*"):
        return True
    kind, _, domain = rule.specifier.partition(":")
    domain = _as_looked_up(domain.strip(" []"))
    subdomains = r".+\." if domain.startswith("*.") else ""
    pattern = "[^.]*".join(map(re.escape, domain.removeprefix("*.").split("*")))
    return kind == "domain" and bool(re.fullmatch(subdomains + pattern, host))


def _as_looked_up(name: str) -> str:
    """Normalises a name as a resolver does, so that no other spelling gets past its rule."""
    with suppress(UnicodeError):
        name = name if name.isascii() else name.encode("idna").decode()
    return name.lower().rstrip(".")
