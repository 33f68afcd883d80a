"""Regular expressions that are compiled when first used, since a hook pays for each at start-up."""

import re
from typing import cast


def pattern(*alternatives: str) -> re.Pattern[str]:
    """Matches any of the `alternatives`, so that each can have an example beside it."""
    return cast("re.Pattern[str]", _Deferred("|".join(alternatives)))


class _Deferred:
    def __init__(self, source: str) -> None:
        self._source = source

    def __getattr__(self, name: str) -> object:
        method = getattr(re.compile(self._source), name)
        setattr(self, name, method)  # so that later calls do not come here
        return method
