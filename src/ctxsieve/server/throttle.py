"""Stops an agent that asks the same thing in a loop. Different queries are never rationed."""

import threading
import time
from collections.abc import Hashable
from enum import Enum, auto

from ctxsieve.base.settings import Settings


class Allowance(Enum):
    FULL = auto()
    REDUCED = auto()
    REFUSED = auto()


class Throttle:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._windows: dict[Hashable, tuple[float, int]] = {}
        self._lock = threading.Lock()

    def admit(self, query: str, scope: Hashable) -> Allowance:
        """Count one more asking of `query`. Its window starts when it is first asked."""
        now = time.monotonic()
        opened_after = now - self._settings.search_window_ms / 1000
        key = (*query.casefold().split(), scope)
        with self._lock:
            self._windows = {k: was for k, was in self._windows.items() if was[0] > opened_after}
            opened, count = self._windows.get(key, (now, 0))
            self._windows[key] = (opened, count + 1)
        if count >= self._settings.search_block_after:
            return Allowance.REFUSED
        if count >= self._settings.search_max_results_after:
            return Allowance.REDUCED
        return Allowance.FULL
