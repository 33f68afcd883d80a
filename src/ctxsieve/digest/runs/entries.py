"""Writes a cause: its count and place, its wordings, and the tests that it takes down."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxsieve.digest.runs.causes import Cause, file_of, in_turns, quoted_error, where
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.examples import DETAIL_BYTES, Depth, Examples
from ctxsieve.digest.runs.lists import NAME_BYTES, cut, list_names, list_places, shared_folder
from ctxsieve.digest.runs.reading import Gravity
from ctxsieve.digest.runs.report import Report
from ctxsieve.digest.wording import counted, line_range, times

_NOUNS = {Gravity.ERROR: "error", Gravity.WARNING: "warning"}
_BRIEF_VALUES = 2  # lines; more are a diff, which does not read well on one line


class Detail(NamedTuple):
    depth: Depth = Depth.MESSAGE
    """Of the example for its commonest wording."""
    wordings: int = 1
    name_bytes: int = 0
    factored: bool = False
    place_bytes: int = 0


class Entries:
    def __init__(self, report: Report) -> None:
        self._report = report
        # In a CI job the trouble is often with a library or its set-up.
        self._examples = Examples(report.transcript, library_frames=report.needs_context)

    def count(self, events: Sequence[Event]) -> str:
        """`3 failures`, `1 warning`. The events are of one sort."""
        gravities = {event.gravity for event in events}
        noun = _NOUNS.get(gravities.pop(), "finding") if len(gravities) == 1 else "finding"
        if events[0].sort is Sort.FAILURE:  # without a tally, a test may be reported twice
            noun = "failure" if self._report.sure else "failure report"
        elif events[0].sort is Sort.ERROR:
            noun += " message"
        return "at least " * bool(self._report.transcript.partial_from) + counted(len(events), noun)

    def write(self, cause: Cause, detail: Detail, mark: str = "") -> tuple[str, list[int]]:
        """The entry, and the lines of the output that it is taken from."""
        rows, sources = [f"[{mark}{self._head(cause)}]"], []
        # To say that one more finding is left out takes as much room as to show it.
        spare = cause.events[0].sort is Sort.FINDING and len(cause.wordings) == detail.wordings + 1
        for index, events in enumerate(cause.wordings[: detail.wordings + spare]):
            less = index and detail.depth > Depth.MESSAGE  # the others take a step less
            depth = Depth(detail.depth - 1) if less else detail.depth
            text, numbers = self._examples.show(events[0], depth)
            if share := _share(cause, index, text):
                text = f"[{share}] {text.lstrip()}"
            rows += [text] * bool(text)
            sources += numbers
        # On a crowded page, "9 of them" is enough to say that there are others.
        rest = cause.wordings[detail.wordings + spare :]
        if rest and (detail.wordings > 1 or cause.events[0].sort is not Sort.FAILURE):
            others = f"{sum(map(len, rest)):,} worded otherwise"
            rows.append(f"[and {others}, e.g. output line {rest[0][0].first}]")
        return "\n".join([*rows, *_lists(cause, detail)]), sources

    def brief(self, cause: Cause) -> tuple[str, list[int]]:
        """One line, for a cause that the reader has been told of before."""
        event = cause.wordings[0][0]
        what, at = self.count(cause.events), f" at {where(event)}" * bool(event.place)
        if len(cause.events) == 1 and event.sort is Sort.FAILURE:
            what = f"failing: {cut(event.name, NAME_BYTES)}"
        elif len(set(map(where, cause.events))) > 1:
            at = f", e.g.{at}"
        if len(cause.wordings) > 1:
            at += f"; {len(cause.wordings[0]):,} of them"
        values = event.values if len(event.values) <= _BRIEF_VALUES else ()
        said = cut(" / ".join((event.message, *values)), DETAIL_BYTES)
        return f"[still {what}{at}] {said}", list(event.statement[: event.opening + len(values)])

    def aside(self, event: Event) -> tuple[str, list[int]]:
        """Something that the run said beside its failures, with its line numbers."""
        text, numbers = self._examples.show(event, Depth.STATEMENT)
        at = f", at {where(event)}" * (where(event) not in text)
        return f"[{line_range((event.first, event.last))}{at}] {text}", numbers

    def _head(self, cause: Cause) -> str:
        events, event = cause.events, cause.wordings[0][0]
        what, at = self.count(events), f" at {where(event)}" * bool(event.place)
        if event.sort is Sort.FINDING:  # its message comes with its place
            repeated = len(events) > 1 == len(cause.wordings) == len(set(map(where, events)))
            what, at = f"{what} {event.name}".rstrip(), ", all the same" * repeated
        elif len(events) == 1 and event.name:
            what = f"failed: {cut(event.name, NAME_BYTES)}{',' * bool(at)}"
        elif len(cause.wordings) > 1 and (error := _common_error(events)):
            what += f" that all mention {error}"
        lines = line_range((event.first, max((event.last, *event.printed))))
        if at and len(set(map(where, events))) > 1:
            return f"{what}; e.g.{at}; {lines}"
        return f"{what}{at}; {'e.g. ' * (len(events) > 1)}{lines}"


def _common_error(events: Sequence[Event]) -> str:
    """The exception that each of them caught, or just its type where the texts differ."""
    errors = set(map(quoted_error, events))
    same = errors if len(errors) == 1 else {error.partition("(")[0] for error in errors}
    return same.pop() if len(same) == 1 else ""


def _share(cause: Cause, index: int, example: str) -> str:
    """How many of a cause's events have this wording, and which is shown."""
    events, first = cause.wordings[index], cause.wordings[0][0]
    event, share = events[0], f"{len(events):,} of them"
    if len(cause.wordings) == 1:
        return ""
    if event.sort is not Sort.FAILURE:
        return f"{share}, e.g." * (len(events) > 1)
    unnamed = (index or len(events) == 1) and event.name not in example
    which = cut(event.name, NAME_BYTES) if unnamed else ""
    if where(event) not in ("", where(first)):
        which += " at " + where(event).removeprefix(shared_folder([file_of(event), file_of(first)]))
    return f"{share}{', e.g.' if len(events) > 1 else ':'} {which.lstrip()}" if which else share


def _lists(cause: Cause, detail: Detail) -> Iterator[str]:
    events = cause.events
    if detail.name_bytes and len(events) > 1 and events[0].sort is Sort.FAILURE:
        names = times(Counter(event.name for event in events).items())
        yield f"[tests: {list_names(names, detail.name_bytes, factored=detail.factored)}]"
    if detail.place_bytes and len(events) > min(detail.wordings, len(cause.wordings)):
        places = Counter(where(event) for event in in_turns(events, file_of) if event.place)
        if len(places) > 1:
            yield f"[at {list_places(places.most_common(), detail.place_bytes)}]"
