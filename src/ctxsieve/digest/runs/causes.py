"""Groups events by what caused them, the gravest cause first."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.forms import ending_of, form_of
from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.reading import EXCEPTION, Gravity

T = TypeVar("T")

FEW = 8
"""Up to this many failures, each is shown, and failed assertions at two places stay apart."""

_SUBJECTS = 3  # if a message is about more places or things than this, it is the one cause
_COMMON = 0.2  # of a cause's events
_QUOTED = pattern(r"(?<!\w)[`'\"‘][^`'\"’]*+[`'\"’]")
_QUOTED_ERROR = pattern(r"\b\w++(?:(?<=Error)|(?<=Exception))\(['\"].{1,200}?['\"]\)")
_ADDRESS = pattern(r"(?<=0x)[\da-f]{8,}")
_LAST_WORD = pattern(r"[\[(].*|(?<![^\W_])[^\W_]++$")
_ASSERTION = pattern(r"(?ai)assert|\bexpect\(")  # even in a source file, which may hold its tests
_COMPARISON = pattern(r"(?ai)assert|\bexpect|failure\b|\bgot\b|\bwant\b")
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
            subjects[form_of(event.message)].add(subject)

    forms: dict[str, str] = {}

    def first_form(event: Event) -> str:
        """That of the first failure with the same last words, or at the same line of a test."""
        form, kind = form_of(event.message), _exception(event)
        ties = [ending_of(event.message) * (not kind)]
        if len(set(event.trace)) == 1:  # or else the line is in a helper, which has many users
            ties.append(where(event) + kind)
        form = next((forms[tie] for tie in ties if tie in forms), form)
        forms.update((tie, form) for tie in ties if tie and tie not in forms)
        return form

    def key(event: Event) -> Hashable:
        form = form_of(event.message)
        apart = len(subjects[form]) <= _SUBJECTS or len(events) <= FEW
        subject = _subject(event) if apart else ""
        if event.sort is not Sort.FAILURE:
            return event.gravity, event.name or (form, subject)
        if len(events) <= FEW and not _is_crash(event):
            return (first_form(event), where(event)) if _compares(event) else wording(event)
        if event.message.endswith("...") and not event.place:  # cut short by a summary
            return "..."
        if subject:
            return subject, _exception(event)
        return quoted_error(event).partition("(")[0] or first_form(event)

    causes = [Cause(group, _wordings(group)) for group in grouped(events, key)]
    return sorted(causes, key=_rank)


def _is_crash(event: Event) -> bool:
    """Whether the project's own code gave way, rather than a test's expectation."""
    return bool(event.place and not event.place.in_tests and not _ASSERTION.search(event.message))


def _exception(event: Event) -> str:
    kind = EXCEPTION.match(event.message.removeprefix("AssertionError: "))
    return kind[0] if kind else ""


def _compares(event: Event) -> bool:
    return not _is_crash(event) and bool(_COMPARISON.search(event.message))


def _subject(event: Event) -> str:
    """What sets apart messages of one form: where a crash is, or what an error quotes."""
    if event.sort is not Sort.FAILURE:
        return " ".join(_QUOTED.findall(event.message))
    return where(event) if _is_crash(event) else ""


def quoted_error(event: Event) -> str:
    """An exception that a failed assertion shows among its values, having caught it."""
    found = _QUOTED_ERROR.search(wording(event))
    return found[0] if found else ""


def where(event: Event) -> str:
    return event.place.written if event.place else ""


def file_of(event: Event) -> str:
    return event.place.file if event.place else ""


def wording(event: Event) -> str:
    return "\n".join((event.message, *event.values))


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
    turns = (turn for group in grouped(items, key) for turn in enumerate(group))
    return [item for _, item in sorted(turns, key=lambda turn: turn[0])]


def _wordings(events: list[Event]) -> list[list[Event]]:
    """The common ones, then one from each file and each family of tests before a second."""
    same = grouped(events, lambda event: _ADDRESS.sub("", wording(event)))
    if len(same) == 1:
        return same
    if events[0].sort is Sort.FINDING and len(same) > FEW:  # "line too long (83 > 79)"
        same = grouped(events, lambda event: re.sub(r"\b\d+", "", wording(event)))
    common = 1 + sum(len(each) > max(_COMMON * len(events), 1) for each in same[1:])
    rest = in_turns(same, lambda each: _LAST_WORD.sub("", each[0].name))
    rest = in_turns(rest, lambda each: file_of(each[0]))
    rest = in_turns(rest, lambda each: form_of(each[0].message))
    taken = set(map(id, same[:common]))
    return [*same[:common], *(each for each in rest if id(each) not in taken)]


def _rank(cause: Cause) -> tuple[int, ...]:
    event = cause.events[0]
    if event.sort is Sort.FAILURE:
        gravity: tuple[int, ...] = not event.message, not _is_crash(event), _compares(event)
    else:
        gravity = _ORDER[event.gravity], not _BREAKING.search(event.message)
    return *gravity, -len(cause.events), event.first
