"""Writes a cause, in more or less detail."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from textwrap import dedent
from typing import NamedTuple

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.lines import Span
from ctxsieve.digest.runs.causes import Cause, file_of, in_turns, where
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.gutters import unwrapped
from ctxsieve.digest.runs.reading import EXCEPTION, Gravity, Role
from ctxsieve.digest.runs.report import Report
from ctxsieve.digest.wording import counted, line_range, listing, times

_MESSAGE_BYTES, _DETAIL_BYTES, _WIDE_BYTES, _NAME_BYTES = 300, 140, 600, 120
_EXCERPT_LINES, _WHOLE_LINES = 8, 120
_COMPARED_LINES = 4  # a long line is cut around what differs from these
_FOLDER_BYTES = 10  # a shorter one is not worth taking out
_UNWRAPPED_BYTES = 1 << 20  # a longer line is not worth copying
_NOUNS = {Gravity.ERROR: "error", Gravity.WARNING: "warning"}


class Depth(IntEnum):
    """How much of its first event a cause shows."""

    MESSAGE = 0  # and the values
    STATEMENT = 1  # the rest of the message, the code that failed, and its callers
    WHOLE = 2


class Detail(NamedTuple):
    depth: Depth = Depth.MESSAGE
    wordings: int = 1
    name_bytes: int = 0
    factored: bool = False
    """What names begin with is said once."""
    place_bytes: int = 0


class Entries:
    def __init__(self, report: Report) -> None:
        self._transcript = report.transcript
        self._sure = report.sure  # if not, one test may have been reported more than once
        # In a CI log, the trouble is often with a library or its set-up.
        self._library_frames = report.needs_context

    def count(self, events: Sequence[Event]) -> str:
        """`3 failures`, `1 warning`. The events are of one sort."""
        gravities = {event.gravity for event in events}
        noun = _NOUNS.get(gravities.pop(), "finding") if len(gravities) == 1 else "finding"
        if events[0].sort is Sort.FAILURE:
            noun = "failure" if self._sure else "failure report"
        elif events[0].sort is Sort.ERROR:
            noun += " message"
        return "at least " * bool(self._transcript.partial_from) + counted(len(events), noun)

    def write(self, cause: Cause, detail: Detail, mark: str = "") -> tuple[str, list[Span]]:
        """The entry, and the lines of the output that it shows."""
        rows, shows = [f"[{mark}{self._head(cause)}]"], []
        for index, events in enumerate(cause.wordings[: detail.wordings]):
            depth = Depth.MESSAGE if index else detail.depth
            numbers = self._numbers(events[0], depth)
            body = self._body(events[0], numbers, depth)
            if len(cause.wordings) > 1:
                body = f"[{self._share(cause, index)}] {body.lstrip()}"
            rows += [body] * bool(body)
            rows += self._callers(events[0]) if depth is Depth.STATEMENT else []
            shows += [(number, number) for number in numbers]
        if rest := cause.wordings[detail.wordings :]:
            others, first = sum(map(len, rest)), min(events[0].first for events in rest)
            rows.append(f"[{others:,} more with other words or values, from line {first}]")
        return "\n".join([*rows, *self._lists(cause, detail)]), shows

    def brief(self, cause: Cause) -> str:
        """One line, for a cause that the reader has been told of before."""
        event = cause.wordings[0][0]
        at = f" at {where(event)}" * bool(event.place)
        if len(set(map(where, cause.events))) > 1:
            at = f", e.g.{at}"
        elif len(cause.wordings) > 1:
            at += ", e.g."
        what = self.count(cause.events)
        if len(cause.events) == 1 and event.sort is Sort.FAILURE:
            what = f"failing: {_cut(event.name, _NAME_BYTES)}"
        return f"[still {what}{at}] {_cut(' '.join((event.message, *event.values)), _DETAIL_BYTES)}"

    def _head(self, cause: Cause) -> str:
        events, event = cause.events, cause.wordings[0][0]
        what, at = self.count(events), f" at {where(event)}" * bool(event.place)
        if event.sort is Sort.FINDING:  # its message comes with its place
            what, at = f"{what} {event.name}".rstrip(), ""
        elif len(events) == 1 and event.name:
            what = f"failed: {_cut(event.name, _NAME_BYTES)}{',' * bool(at)}"
        lines = line_range((event.first, event.last))
        if at and len(set(map(where, events))) > 1:
            return f"{what}; e.g.{at}; {lines}"
        return f"{what}{at}; {'e.g. ' * (len(events) > 1)}{lines}"

    def _share(self, cause: Cause, index: int) -> str:
        events = cause.wordings[index]
        event, about = events[0], f"{len(events):,} of them"
        if event.sort is Sort.FINDING or not index:
            return about + ", e.g." * (event.sort is Sort.FINDING and len(events) > 1)
        which = _cut(event.name, _NAME_BYTES)
        first = cause.wordings[0][0]
        if where(event) not in ("", where(first)):
            which += " at " + where(event).removeprefix(_folder([file_of(event), file_of(first)]))
        return f"{about}{', e.g.' if len(events) > 1 else ':'} {which.lstrip()}" if which else about

    def _numbers(self, event: Event, depth: Depth) -> list[int]:
        if depth is Depth.MESSAGE:
            return sorted(event.statement[: event.opening + len(event.values)])
        if depth is Depth.STATEMENT and event.sort is not Sort.FINDING:
            return [*sorted(event.statement), *filter(None, [event.code])]
        most = _WHOLE_LINES if depth is Depth.WHOLE else _EXCERPT_LINES
        numbers = range(event.first, min(event.last, event.first + most) + 1)
        return [n for n in numbers if self._library_frames or not self._in_library(n)]

    def _in_library(self, number: int) -> bool:
        """Whether the line is a library's frame, or the name of its function on the line above."""
        line, below = self._transcript[number], self._transcript[number + 1]
        if line.role is Role.SOURCE and below.indent > line.indent:
            line = below
        return line.role is Role.FRAME and line.place is not None and line.place.library

    def _callers(self, event: Event) -> list[str]:
        places = (self._transcript[number].place for number in event.trace)
        written = dict.fromkeys(place.written for place in places if place and place != event.place)
        return [f"[called from {list_places([(x, 1) for x in written], _DETAIL_BYTES)}]"] * bool(
            written
        )

    def _body(self, event: Event, numbers: list[int], depth: Depth) -> str:
        if not numbers:
            return ""
        opening = self._transcript[numbers[0]]
        if depth is Depth.MESSAGE and event.sort is Sort.FINDING:
            placed = opening.place == event.place and event.message in opening.text
            said = opening.text if placed else f"{where(event)}: {event.message}"
            return "\n  ".join(_cut(text, _MESSAGE_BYTES) for text in (said, *event.values))
        if depth is Depth.WHOLE or event.sort is Sort.FINDING:
            return self._excerpt(event, numbers, depth)
        if opening.role is Role.TITLE:
            return _cut(event.message, _MESSAGE_BYTES)
        texts = {number: self._text(number, gutter=False) for number in numbers}
        code = texts.pop(event.code or 0, b"").strip()
        rows = []
        for number, text in texts.items():
            says = number in event.statement[: event.opening] or EXCEPTION.match(
                self._transcript[number].text
            )
            width = _MESSAGE_BYTES if says else _DETAIL_BYTES
            others = [each for at, each in texts.items() if at != number][:_COMPARED_LINES]
            rows.append(shorten(text, width, others))
        return dedent("\n".join(rows)) + ("\n" + shorten(code, _DETAIL_BYTES)) * bool(code)

    def _excerpt(self, event: Event, numbers: list[int], depth: Depth) -> str:
        width = _WIDE_BYTES if depth is Depth.WHOLE else _MESSAGE_BYTES
        texts = [self._text(number, gutter=depth is Depth.WHOLE) for number in numbers]
        rows = [
            shorten(text, width, [*texts[max(at - 1, 0) : at], *texts[at + 1 : at + 2]])
            for at, text in enumerate(texts)
        ]
        if event.sort is Sort.FINDING and event.opening > 1 and depth is not Depth.WHOLE:
            rows[: event.statement[-1] - event.first + 1] = [
                self._body(event, numbers, Depth.MESSAGE)
            ]
        body = dedent("\n".join(filter(str.strip, rows)))
        if event.sort is Sort.FINDING and where(event) not in body:
            body = f"{where(event)}\n{body}"
        if depth is Depth.WHOLE and numbers[-1] - event.first >= _WHOLE_LINES:
            return f"{body}\n[… {line_range((numbers[-1] + 1, event.last))}]"
        return body + "\n[library frames left out]" * (
            depth is Depth.WHOLE and len(numbers) <= event.last - event.first
        )

    def aside(self, event: Event) -> tuple[str, list[Span]]:
        """An error beside the failures, with its line number."""
        numbers = self._numbers(event, Depth.STATEMENT) or [event.first]
        at = f", at {where(event)}" * bool(event.trace)
        body = self._body(event, numbers, Depth.STATEMENT)
        return f"[{line_range((event.first, event.last))}{at}] {body}", [(n, n) for n in numbers]

    def _text(self, number: int, *, gutter: bool) -> bytes:
        raw = self._transcript.lines[number]
        if len(raw) > _UNWRAPPED_BYTES or (gutter and not raw.startswith(b'{"')):
            return raw
        return unwrapped(raw.decode("utf-8", "replace"))[0].rstrip().encode("utf-8", "replace")

    def _lists(self, cause: Cause, detail: Detail) -> Iterator[str]:
        events = cause.events
        if len(events) > 1 and detail.name_bytes and events[0].sort is Sort.FAILURE:
            names = times(Counter(event.name for event in events).items())
            yield f"[tests: {list_names(names, detail.name_bytes, factored=detail.factored)}]"
        if detail.place_bytes:
            places = Counter(where(event) for event in in_turns(events, file_of) if event.place)
            if len(places) > 1:
                yield f"[at {list_places(places.most_common(), detail.place_bytes)}]"


def list_names(names: Sequence[str], room: int, *, factored: bool = False) -> str:
    """When `factored`, each name after the first leaves out what it shares with the one before."""
    rows = []
    for above, name in zip(["", *names], names[:room], strict=False):
        shared = _shared([above, name]) if factored else ""
        start = max(map(shared.rfind, " .:/_")) + 1
        rows.append(_cut("…" + name[start:] if start > len("…".encode()) else name, _NAME_BYTES))
    return listing(rows, room, len(names), "; ")


def list_places(counts: Sequence[tuple[str, int]], room: int) -> str:
    """An absolute folder that they all share is said once."""
    folder = _folder([place for place, _ in counts]) if len(counts) > 1 else ""
    items = times((place.removeprefix(folder), count) for place, count in counts[:room])
    return listing(items, room, len(counts)) + f" (in {folder})" * bool(folder)


def _folder(paths: Sequence[str]) -> str:
    shared = _shared(paths)
    folder = shared[: shared.rfind("/") + 1]
    return folder if folder.startswith("/") and len(folder) > _FOLDER_BYTES else ""


def _shared(texts: Sequence[str]) -> str:
    return os.path.commonprefix(list(texts))  # noqa: RUF071 (by character, as is meant)


def _cut(text: str, width: int) -> str:
    return shorten(text.encode("utf-8", "replace"), width)
