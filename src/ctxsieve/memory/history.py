"""Works out what follows from the order of a session's events."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ctxsieve.base.project import Project
from ctxsieve.memory.journal import MemoryEvent, Step, Task, recorded
from ctxsieve.memory.steps import resolves

_LOOP_FAILURES = 3  # Failing twice is only a retry.
_WATCHED_FAILURES = 100  # Older ones stay open, so that a long session is read in linear time.


class History(NamedTuple):
    events: list[MemoryEvent]
    """They are oldest first, without immediate repeats, and with resolutions and loops added."""
    open_errors: list[MemoryEvent]
    """These are the last failures of commands that have not succeeded since, oldest first."""


class _Failure(NamedTuple):
    last: MemoryEvent
    times: int
    unresolved: tuple[Step, ...]


_Failures = dict[tuple[Step, ...], _Failure]


def history(project: Project, session: str) -> History:
    events: list[MemoryEvent] = []
    failures: _Failures = {}
    previous = None
    for event in recorded(project, session):
        if (timeless := event._replace(time=0)) != previous:
            events.append(event)
        previous = timeless
        if event.steps:
            events += (_failed if event.category == "error" else _succeeded)(event, failures)
    return History(events, [failure.last for failure in failures.values()])


def open_tasks(events: Iterable[MemoryEvent]) -> list[Task]:
    tasks: dict[str, Task] = {}
    for event in events:
        if event.replaces_tasks:
            tasks.clear()
        for task in event.tasks:
            tasks[task.id] = task._replace(text=task.text or tasks.get(task.id, task).text)
    return [task for task in tasks.values() if task.text and task.status != "closed"]


def _failed(event: MemoryEvent, failures: _Failures) -> Iterator[MemoryEvent]:
    steps = event.steps
    # A failure with other display options, or of a part of these tests, is replaced by this one.
    replaced = [
        earlier
        for earlier in islice(reversed(failures), _WATCHED_FAILURES)
        if len(earlier) == len(steps) and all(map(resolves, steps, earlier))
    ]
    times = 1 + sum(failures.pop(earlier).times for earlier in replaced)
    failures[steps] = _Failure(event, times, steps)
    if times == _LOOP_FAILURES:
        text = f"{_named(steps)} failed {times} times running"
        yield MemoryEvent("iteration-loop", text, event.time)


def _succeeded(event: MemoryEvent, failures: _Failures) -> Iterator[MemoryEvent]:
    for steps, failure in list(islice(reversed(failures.items()), _WATCHED_FAILURES)):
        unresolved = tuple(
            step
            for step in failure.unresolved
            if not any(resolves(success, step) for success in event.steps)
        )
        failures[steps] = failure._replace(unresolved=unresolved)
        if not unresolved:
            del failures[steps]
            text = f"{_named(steps)} succeeds again, as `{event.text}`"
            yield MemoryEvent("error-resolution", text, event.time)


def _named(steps: tuple[Step, ...]) -> str:
    return " && ".join(" ".join(step.words) for step in steps)
