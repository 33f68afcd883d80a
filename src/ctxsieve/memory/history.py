"""What follows from the order of a session's events."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.memory.event import Category, Details, MemoryEvent, Step, Task
from ctxsieve.memory.journal import recorded
from ctxsieve.memory.steps import settles

_LOOP_FAILURES = 3  # twice is a retry
_WATCHED_FAILURES = 100  # older ones stay open, so that a long session is read in linear time


class History(NamedTuple):
    events: list[MemoryEvent]
    """Oldest first, without immediate repeats, and with errors' resolutions and loops added."""
    open_errors: list[MemoryEvent]
    """The last failure of each command that has not succeeded since, oldest first."""


class _Failure(NamedTuple):
    last: MemoryEvent
    times: int
    unsettled: tuple[Step, ...]


_Failures = dict[tuple[Step, ...], _Failure]


def history(project: Project, session: str) -> History:
    events: list[MemoryEvent] = []
    failures: _Failures = {}
    previous = None
    for event in recorded(project, session):
        if (fact := (event.category, event.text, event.details)) != previous:
            events.append(event)
        previous = fact
        if event.details.steps:
            events += (_failed if event.category == "error" else _succeeded)(event, failures)
    return History(events, [failure.last for failure in failures.values()])


def open_tasks(events: Iterable[MemoryEvent]) -> list[Task]:
    tasks: dict[str, Task] = {}
    for event in events:
        if event.details.replaces_tasks:
            tasks.clear()
        for task in event.details.tasks:
            tasks[task.id] = task._replace(text=task.text or tasks.get(task.id, task).text)
    return [task for task in tasks.values() if task.text and task.status != "closed"]


def _failed(event: MemoryEvent, failures: _Failures) -> Iterator[MemoryEvent]:
    steps = event.details.steps
    # A failure with other display options, or of a part of these tests, is overtaken by this one.
    overtaken = [
        earlier
        for earlier in islice(reversed(failures), _WATCHED_FAILURES)
        if len(earlier) == len(steps) and all(map(settles, steps, earlier))
    ]
    times = 1 + sum(failures.pop(earlier).times for earlier in overtaken)
    failures[steps] = _Failure(event, times, steps)
    if times == _LOOP_FAILURES:
        yield _inferred(event, "iteration-loop", f"{_named(steps)} failed {times} times running")


def _succeeded(event: MemoryEvent, failures: _Failures) -> Iterator[MemoryEvent]:
    for steps, failure in list(islice(reversed(failures.items()), _WATCHED_FAILURES)):
        unsettled = tuple(
            step
            for step in failure.unsettled
            if not any(settles(success, step) for success in event.details.steps)
        )
        failures[steps] = failure._replace(unsettled=unsettled)
        if not unsettled:
            del failures[steps]
            text = f"{_named(steps)} succeeds again, as `{event.text}`"
            yield _inferred(event, "error-resolution", text)


def _inferred(cause: MemoryEvent, category: Category, text: str) -> MemoryEvent:
    return cause._replace(category=category, text=text, details=Details())


def _named(steps: tuple[Step, ...]) -> str:
    return " && ".join(" ".join(step.words) for step in steps)
