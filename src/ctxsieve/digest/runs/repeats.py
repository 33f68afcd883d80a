"""Tells when a run speaks of one event twice."""

import re
from collections import Counter
from collections.abc import Iterable

from ctxsieve.digest.runs.causes import where
from ctxsieve.digest.runs.events import Event

_NAME_WORDS = 30  # the last of a name


def distinct(events: Iterable[Event]) -> list[Event]:
    """Without those that a closing summary prints again."""
    firsts: dict[object, Event] = {}
    for event in events:
        firsts.setdefault((event.name, event.message, where(event)), event)
    return list(firsts.values())


def unless_doubled(events: list[Event]) -> list[Event]:
    """Without a tally to go by, repeats stand, unless the whole list was printed twice."""
    once = distinct(events)
    return once if 2 * len(once) == len(events) > 2 else events


class Names:
    """Holds a test's name under any qualification: `adds`, `cart > adds`, `cart.py::adds`."""

    def __init__(self, names: Iterable[str]) -> None:
        endings = [_endings(name) for name in names]
        self._whole = Counter(each[0] for each in endings if each)
        self._endings = Counter(ending for each in endings for ending in each)

    def count(self, name: str) -> int:
        """How many of the names may be this one."""
        endings = _endings(name)
        return sum(self._endings[x] for x in endings[:1]) + sum(self._whole[x] for x in endings[1:])

    def __contains__(self, name: str) -> bool:
        return self.count(name) > 0


def _endings(name: str) -> list[int]:
    words = re.findall(r"\w+", name)[-_NAME_WORDS:]
    return [hash(tuple(words[at:])) for at in range(len(words))]
