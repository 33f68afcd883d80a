"""Groups events by what caused them, the gravest cause first."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import chain, zip_longest
from typing import NamedTuple, TypeVar

from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import EXCEPTION, Gravity
from ctxsieve.text.secrets import untagged

T = TypeVar("T")

FEW = 8
"""Up to this many failures, only those that say the very same are taken together."""

_SUBJECTS = 3  # if a message is about more places or things than this, it is the one cause
_SHAPE_WORDS = 10
_CACHED = 256  # messages: most of a run's are the same few
_COMMON = 0.2  # of a cause's events
_VARYING = pattern(
    r"""(?<!\w)(?:'[^']*+'|"[^"]*+"|`[^`']*+[`']|‘[^’]*+’|<[^>]*+>|\[[^\]]*+\]|\{[^}]*+\})"""
    r"""|[\w.~-]*+[/\\][^\s:]*+|-?\w*\d[\w.]*+""",
    # Identifiers, but for the types of exceptions and the functions that are called.
    r"\b(?=[A-Za-z]++[_.]\w|[a-z]++[A-Z])[\w.]++(?<!Error)(?<!Exception)(?!\()",
)
_INCIDENTAL = pattern(
    r"0x[\da-fA-F.]{5,}|\.\.\.[\da-fx]*+>",
    r"@[\da-f]{6,}|#PID<[\d.]+>|\b[\da-f]{8}-[\da-f-]{27}",  # addresses and ids
    r"\d{4}-\d\d-\d\d[T ][\d:.+Z-]+|\d\d:\d\d:[\d.]+|\b\d[\d.]*+ ?(?:[mµn]?s|sec|seconds)\b",
    r"(?<=[\w\]]):\d+(?::\d+)?|\b(?:line|port|pid|[Gg]oroutine)[ =]\d+|(?<=\d['\"], )\d{4,5}(?=\))",
    r"(?:/tmp|/var/folders)/[^\s'\"]+",
)
_QUOTED = pattern(r"(?<!\w)[`'\"‘][^`'\"’]*+[`'\"’]")
_QUOTED_ERROR = pattern(r"\b\w++(?:(?<=Error)|(?<=Exception))\(['\"].{1,200}?['\"]\)")
_FIELD = pattern(r"^\w+: (['\"])(.*)\1$")  # error: 'the whole message'
_ADDRESS = pattern(r"(?<= at 0x)[\da-f]+")
_LAST_WORD = pattern(r"[\[(].*|(?<![^\W_])[^\W_]++$")
_ASSERTION = pattern(r"(?ai)assert|expect|comparisonfailure|^\S*failure:|\bgot\b|\bwant\b")
_BREAKING = pattern(r"(?ai)undefined(?::| name\b| var| ref)|is not defined|syntax|parsing error")
_ORDER = {Gravity.ERROR: 0, Gravity.TROUBLE: 1, Gravity.WARNING: 2, Gravity.CALM: 3}


class Cause(NamedTuple):
    events: list[Event]
    wordings: list[list[Event]]
    """The same events, by their exact message and values."""


def causes_of(events: Sequence[Event]) -> list[Cause]:
    """`events` are of one sort."""
    subjects: dict[str, set[str]] = defaultdict(set)
    for event in events:
        if subject := _subject(event):
            subjects[shape(event.message)].add(subject)

    def key(event: Event) -> Hashable:
        form = shape(event.message)
        subject = _subject(event) if len(subjects[form]) <= _SUBJECTS else ""
        if event.sort is not Sort.FAILURE:
            return event.gravity, event.name or (form, subject)
        if len(events) <= FEW:
            return wording(event), where(event)
        if event.message.endswith("...") and not event.place:  # cut short by a summary
            return "..."
        if subject:
            kind = EXCEPTION.match(event.message)
            return subject, kind and kind[0]
        return quoted_error(event).partition("(")[0] or form

    causes = [Cause(group, _wordings(group)) for group in grouped(events, key)]
    return sorted(causes, key=_rank)


def is_crash(event: Event) -> bool:
    """Whether the project's own code gave way, rather than a test's expectation."""
    return bool(event.place and not event.place.in_tests and not _ASSERTION.search(event.message))


def _subject(event: Event) -> str:
    """What sets apart messages of one shape: where a crash is, or what an error quotes."""
    if event.sort is not Sort.FAILURE:
        return " ".join(_QUOTED.findall(event.message))
    return where(event) if is_crash(event) else ""


def quoted_error(event: Event) -> str:
    """An exception that a failed assertion shows among its values, having caught it."""
    found = _QUOTED_ERROR.search(wording(event))
    return found[0] if found else ""


def where(event: Event) -> str:
    return event.place.written if event.place else ""


def file_of(event: Event) -> str:
    return event.place.file if event.place else ""


@lru_cache(_CACHED)
def shape(message: str) -> str:
    """A message without the values in it."""
    plain = message.removeprefix("AssertionError: ")  # which pytest prints for only some
    plain = _FIELD.sub(r"\2", plain)
    return " ".join(re.findall(r"\w+|[=!]=", _VARYING.sub(" ", plain))[:_SHAPE_WORDS])


def wording(event: Event) -> str:
    return "\n".join((event.message, *event.values))


@lru_cache(_CACHED)
def lasting(text: str) -> str:
    """`text` without what differs from run to run: times, ports, addresses and line numbers."""
    return _INCIDENTAL.sub("", untagged(text))


def by_sort(events: Sequence[Event]) -> list[list[Event]]:
    return [same for sort in Sort if (same := [event for event in events if event.sort is sort])]


def grouped(items: Iterable[T], key: Callable[[T], Hashable]) -> list[list[T]]:
    """The largest group first."""
    groups: dict[Hashable, list[T]] = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return sorted(groups.values(), key=len, reverse=True)


def in_turns(items: Iterable[T], key: Callable[[T], Hashable]) -> list[T]:
    """One of each group before a second of any, so that the first few are varied."""
    turns = chain.from_iterable(zip_longest(*grouped(items, key)))
    return [item for item in turns if item is not None]


def _wordings(events: list[Event]) -> list[list[Event]]:
    """The common ones, then one from each file and each family of tests before a second."""
    same = grouped(events, lambda event: _ADDRESS.sub("", wording(event)))
    if events[0].sort is Sort.FINDING and len(same) > FEW:  # "line too long (83 > 79)"
        same = grouped(events, lambda event: re.sub(r"\b\d+", "", wording(event)))
    common = 1 + sum(len(each) > max(_COMMON * len(events), 1) for each in same[1:])
    rest = in_turns(same, lambda each: _LAST_WORD.sub("", each[0].name))
    rest = in_turns(rest, lambda each: file_of(each[0]))
    taken = set(map(id, same[:common]))
    return [*same[:common], *(each for each in rest if id(each) not in taken)]


def _rank(cause: Cause) -> tuple[object, ...]:
    event = cause.events[0]
    if event.sort is Sort.FAILURE:
        asserts = bool(_ASSERTION.search(event.message))
        return not event.message, not is_crash(event), asserts, -len(cause.events), event.first
    return (
        _ORDER[event.gravity],
        not _BREAKING.search(event.message),
        -len(cause.events),
        event.first,
    )
