"""Shows one event in the output's own words, at more or less length."""

from collections.abc import Iterator
from enum import IntEnum

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.libraries import in_library
from ctxsieve.digest.lines import Span
from ctxsieve.digest.runs.causes import file_of, where
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.gutters import unwrapped
from ctxsieve.digest.runs.lists import cut, list_places
from ctxsieve.digest.runs.reading import EXCEPTION, Role
from ctxsieve.digest.runs.transcript import Transcript
from ctxsieve.digest.wording import line_range

MESSAGE_BYTES, DETAIL_BYTES = 300, 140
_WIDE_BYTES = 600
_UNWRAPPED_BYTES = 1 << 20  # a longer line is not worth copying
_EXCERPT_LINES, _WHOLE_LINES = 8, 120
_LEADING_LINES, _LEAST_GAP = 12, 3  # lines of the code above the one that failed
_COMPARED_LINES = 4  # a long line is cut around what differs from these


class Depth(IntEnum):
    LINE = 0  # the start and end of the message
    MESSAGE = 1  # and the values
    STATEMENT = 2  # the rest of the message, the code that failed, and its callers
    WHOLE = 3


class Examples:
    def __init__(self, transcript: Transcript, *, library_frames: bool) -> None:
        self._transcript, self._library_frames = transcript, library_frames

    def show(self, event: Event, depth: Depth) -> tuple[str, list[int]]:
        """The text, and the numbers of the lines that it is taken from."""
        if event.sort is Sort.FINDING and depth is not Depth.WHOLE:
            return self._finding(event, depth)
        if depth is Depth.LINE:
            return cut(event.message, DETAIL_BYTES), list(event.statement[: event.opening])
        whole = self._whole(event) if depth is Depth.WHOLE else None
        text, numbers = whole or self._failure(event, depth)
        if depth is Depth.MESSAGE:
            return text, numbers
        printed = (shorten(self._text(n, gutter=True), DETAIL_BYTES) for n in event.printed)
        return "\n".join([text, *printed]), [*numbers, *event.printed]

    def _failure(self, event: Event, depth: Depth) -> tuple[str, list[int]]:
        brief = depth is Depth.MESSAGE
        numbers = sorted(event.statement[: event.opening + len(event.values) if brief else None])
        rows = [self._statement(event, numbers)] if numbers else []
        if event.code and not brief:
            rows.append(shorten(self._text(event.code).strip(), DETAIL_BYTES))
            numbers.append(event.code)
        return "\n".join([*rows, *self._callers(event, brief=brief)]), numbers

    def _statement(self, event: Event, numbers: list[int]) -> str:
        if self._transcript[numbers[0]].role is Role.TITLE:
            return cut(event.message, MESSAGE_BYTES)
        texts, rows, earlier = {number: self._text(number) for number in numbers}, [], []
        for number, text in texts.items():
            opens = number in event.statement[: event.opening]
            wide = opens or EXCEPTION.match(self._transcript[number].text)
            others = [each for at, each in texts.items() if at != number][:_COMPARED_LINES]
            row = shorten(text, MESSAGE_BYTES if wide else DETAIL_BYTES, others)
            if number >= event.statement[0]:
                rows.append(row)
            else:
                earlier.append(f"[raised after] {row.strip()}")
        return "\n".join([_dedented(rows), *earlier])

    def _callers(self, event: Event, *, brief: bool) -> list[str]:
        """Even in brief where the place is a helper of the tests, and so says little."""
        own, places = event.place, (self._transcript[number].place for number in event.trace)
        callers = [x for x in places if own and x and not x.written.endswith(own.written)]
        if brief:
            callers = [x for x in callers if own and own.in_tests and x.file != own.file][:1]
        written = list(dict.fromkeys((place.written, 1) for place in callers))
        return [f"[trace: {list_places(written, DETAIL_BYTES)}]"] * bool(written)

    def _finding(self, event: Event, depth: Depth) -> tuple[str, list[int]]:
        opening = self._transcript[event.first]
        said = opening.text if event.opening == 1 else event.message
        if said.startswith(position := where(event).removeprefix(f"{file_of(event)}:")):
            said = where(event) + said.removeprefix(position)  # it stood under its file's name
        said = cut(said if where(event) in said else f"{where(event)}: {said}", MESSAGE_BYTES)
        if depth <= Depth.MESSAGE:
            values = (cut(value, DETAIL_BYTES) for value in event.values)
            return "\n  ".join([said, *values]), list(event.statement)
        end = event.statement[-1]
        below = range(end + 1, min(event.last, end + _EXCERPT_LINES) + 1)
        kept = [number for number in below if self._transcript[number].place != event.place]
        rows = (shorten(self._text(number), DETAIL_BYTES) for number in kept)
        return "\n".join([said, *filter(str.strip, rows)]), [*event.statement, *below]

    def _whole(self, event: Event) -> tuple[str, list[int]] | None:
        """Nothing if the report is so long that its message would be cut off."""
        every = range(event.first, event.last + 1)
        foreign = set() if self._library_frames else set(self._library_lines(every))
        own = [number for number in every if number not in foreign or number in event.statement]
        gaps = {span[0]: span for span in self._far_above_fault(every)}
        numbers = [n for n in own if not any(a <= n <= b for a, b in gaps.values())]
        if len(numbers) > _WHOLE_LINES:
            gaps[numbers[_WHOLE_LINES]] = numbers[_WHOLE_LINES], event.last
            del numbers[_WHOLE_LINES:]
        if not set(numbers).issuperset(event.statement):
            return None
        texts = [self._text(number, gutter=True) for number in numbers]
        rows = {
            n: shorten(texts[at], _WIDE_BYTES, texts[max(at - 1, 0) : at] + texts[at + 1 : at + 2])
            for at, n in enumerate(numbers)
        }
        rows |= {first: f"[… {line_range(span)}]" for first, span in gaps.items()}
        body = _dedented([row for _, row in sorted(rows.items())])
        if event.sort is Sort.FINDING and where(event) not in body:
            body = f"{where(event)}\n{body}"
        return body + "\n[library frames left out]" * (len(own) < len(every)), numbers

    def _far_above_fault(self, numbers: range) -> Iterator[Span]:
        """pytest quotes each function from its top, with its decorators and docstring."""
        top = numbers.start
        for number in numbers:
            raw = self._transcript.lines[number]
            if raw.startswith(b">   ") and number - top > _LEADING_LINES + _LEAST_GAP:
                yield top, number - _LEADING_LINES - 1
            if not raw.startswith(b"    "):
                top = number + 1

    def _library_lines(self, numbers: range) -> Iterator[int]:
        """A library's frames, with the function's name above each or the code under it."""
        for number in numbers:
            frame, above = self._transcript[number], self._transcript[number - 1]
            if frame.role is not Role.FRAME or not in_library(frame.text):
                continue
            names = above.role is Role.SOURCE or above.text.endswith(")")
            if names and not above.place and above.indent < frame.indent:
                yield number - 1
            yield number
            for at in range(number + 1, numbers.stop):
                line = self._transcript[at]
                if line.indent <= frame.indent or line.place or line.level != frame.level:
                    break
                yield at

    def _text(self, number: int, *, gutter: bool = False) -> bytes:
        raw = self._transcript.lines[number]
        if len(raw) > _UNWRAPPED_BYTES or (gutter and not raw.startswith(b'{"')):
            return raw
        return unwrapped(raw.decode("utf-8", "replace"))[0].rstrip().encode("utf-8", "replace")


def _dedented(rows: list[str]) -> str:
    """Without blank rows or a common margin. Importing `textwrap` would cost a hook 1 ms."""
    rows = list(filter(str.strip, rows))
    margin = min((len(row) - len(row.lstrip(" ")) for row in rows), default=0)
    return "\n".join(row[margin:] for row in rows)
