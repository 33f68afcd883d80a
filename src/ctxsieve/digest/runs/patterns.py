"""Regular expressions that are compiled when first used, since a hook pays for each at start-up."""

import re
from typing import cast

DIGITS = "0123456789"


def pattern(*alternatives: str) -> re.Pattern[str]:
    """Matches any of the `alternatives`, so that each can have an example beside it."""
    return cast("re.Pattern[str]", _Deferred("|".join(alternatives)))


class Openings:
    """Patterns for how a line opens, each with the characters that it can start with.

    Only those that suit a line's first character are tried, and so most are never compiled.
    """

    def __init__(self, *alternatives: tuple[str, str]) -> None:
        self._alternatives = alternatives
        self._by_first: dict[str, re.Pattern[str] | None] = {"": None}

    def match(self, text: str) -> re.Match[str] | None:
        if (first := text[:1]) not in self._by_first:
            suited = [source for firsts, source in self._alternatives if first in firsts]
            self._by_first[first] = re.compile("|".join(suited)) if suited else None
        found = self._by_first[first]
        return found.match(text) if found else None


class _Deferred:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(self._source), name)
        setattr(self, name, method)  # so that later calls do not come here
        return method
