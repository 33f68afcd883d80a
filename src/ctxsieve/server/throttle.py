"""Notices an agent that asks the same thing in a loop. Different queries are never rationed."""

import threading
import time
from collections.abc import Hashable


class Throttle:
    def __init__(self, window_ms: int) -> None:
        self._seconds, self._lock = window_ms / 1000, threading.Lock()
        self._windows: dict[Hashable, tuple[float, int]] = {}

    def repeats(self, query: str, scope: Hashable) -> int:
        """Return how often `query` was asked before. Its window opens when it is first asked."""
        now, key = time.monotonic(), (*query.casefold().split(), scope)
        with self._lock:
            windows = self._windows.items()
            self._windows = {k: window for k, window in windows if window[0] > now - self._seconds}
            opened, count = self._windows.get(key, (now, 0))
            self._windows[key] = (opened, count + 1)
        return count
