"""An event is one thing that went wrong. This finds its message and its place among its lines."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from ctxsieve.digest.runs.patterns import pattern
from ctxsieve.digest.runs.places import Place
from ctxsieve.digest.runs.reading import EXCEPTION, PANIC, RAISED, Gravity, Line, Role

Numbered = tuple[int, Line]

_STATEMENT_LINES = 14
_EARLY = 12  # lines of text within which an exception is the event's own, and not one it quotes
_CALLERS = 3
_PRINTED_LINES = 20
_VALUES = 4
_OPENING_LINES = 2  # that may follow a label such as "KeyError:" before the message is whole
_VALUE = pattern(
    r"(?ai)[-+<>](?![-+=]) ?\S|[-+] |.{0,20}\b(?:expected|actual|received|got|want|left|right|but"
    r"|which is|where|values|with|passed in|differ\w*)\b|.* != |name: '\w+Error'$"
)
_CAPTURED = pattern(r"-{3,} \w.+ -{3,}$")
_LABEL_ONLY = pattern(r"(?:.*:|\w+: [|>]-?|\w*Error \{)$")
_CHAINED = ("During handling of the above", "The above exception was")
_TRACE = (Role.FRAME, Role.SOURCE)
_POINTED = (">", "=>", "❯", "➜", "Failure/Error:", "code:")


class Sort(Enum):
    FAILURE = auto()  # of a test
    FINDING = auto()  # of a compiler or linter, at a place
    ERROR = auto()  # anything else that calls itself one


class Event(NamedTuple):
    sort: Sort
    first: int
    last: int
    message: str = ""
    place: Place | None = None
    statement: tuple[int, ...] = ()
    """The lines that hold the message, then those that go on with it, the most telling first."""
    opening: int = 1
    """How many of those hold the message."""
    values: tuple[str, ...] = ()
    """What was expected and what came, or the exception behind this one."""
    code: int | None = None
    """The line that quotes the code which failed."""
    trace: tuple[int, ...] = ()
    """The lines of the deepest frames in the project, and of the test that made the call."""
    printed: tuple[int, ...] = ()
    """What the test printed, where a bare "AssertionError" leaves the explaining to that."""
    name: str = ""
    """Of the test, or of the linter's rule."""
    gravity: Gravity = Gravity.ERROR


def explained(event: Event, body: Sequence[Numbered]) -> Event:
    """`event`, with what its `body` says."""
    body, printed = _apart_from_captured_output(body)
    python = (at := _python_message(body)) is not None
    if not python and (at := _message(body, event.name)) is not None:
        body = _to_end_of_report(body, at)
    frames = [(number, line) for number, line in body if line.role is Role.FRAME and line.place]
    if at is None:
        return event._replace(place=next((line.place for _, line in _own(frames)), None))

    number, line = body[at]
    opening, rest = _opening([body[at], *_continuation(body, at)])
    values = _values(rest)
    root = _root_cause(body, at)
    rest = _most_telling(rest, values)
    if python:  # which prints the deepest call last, and an earlier exception with its own trace
        link = max((n for n, x in body[:at] if x.text.startswith(_CHAINED)), default=0)
        own = _own([each for each in frames if each[0] > link][::-1]) or _own(frames[::-1])
    else:
        own = _own(_deepest_first(frames, max(n for n, _ in (body[at], *root))))
    message = " ".join(each.text for _, each in opening)
    if line.place and not line.place.library and (line.place.start == 0 or not own):
        own.insert(0, body[at])
        message = message[line.place.end :].lstrip(": ") if line.place.start == 0 else message
    return event._replace(
        last=max([number, *(n for n, _ in (*root, *rest, *frames)), *_attached(body, at)]),
        message=message,
        place=own[0][1].place if own else None,
        statement=tuple(n for n, _ in (*opening, *root, *rest)),
        opening=len(opening),
        values=tuple(x.text for _, x in (*root, *(y for y in rest[:_VALUES] if y[0] in values))),
        code=_failing_code(body, own[0][0] if own and python else None),
        trace=_trace(own),
        printed=() if " " in message or values else _first_lines(printed),
    )


def is_value(text: str) -> bool:
    return bool(_VALUE.match(text))


def _apart_from_captured_output(
    body: Sequence[Numbered],
) -> tuple[Sequence[Numbered], Sequence[Numbered]]:
    """What a test printed comes under a heading, after the report of its failure."""
    margin = (at for at, (_, line) in enumerate(body) if at and not (line.indent or line.level))
    end = next((at for at in margin if _CAPTURED.match(body[at][1].text)), len(body))
    return body[:end], body[end:]


def _first_lines(lines: Sequence[Numbered]) -> tuple[int, ...]:
    return tuple(number for number, line in lines if line.text)[:_PRINTED_LINES]


def _to_end_of_report(body: Sequence[Numbered], at: int) -> Sequence[Numbered]:
    """After the trace, a new paragraph to the left of the message is about something else."""
    indent, traced = body[at][1].indent, False
    for end in range(at + 1, len(body)):
        line = body[end][1]
        traced = traced or line.role is Role.FRAME
        if traced and line.role is Role.TEXT and line.indent < indent and not body[end - 1][1].text:
            return body[:end]
    return body


def _python_message(body: Sequence[Numbered]) -> int | None:
    """Python states the exception under its trace, which quotes code that looks like anything."""
    marked = [at for at, (_, line) in enumerate(body) if line.level == RAISED]
    if marked:
        start = max(set(marked).difference(at + 1 for at in marked))
        texts = [at for at in marked if at >= start and body[at][1].role is Role.TEXT]
        if body[start][1].role is Role.FRAME:  # a syntax error
            return texts[-1] if texts else None
        return texts[0] if texts else None
    calls = [at for at, (_, line) in enumerate(body) if line.text.startswith('File "')]
    if not calls:
        return None
    depth = body[calls[-1]][1].indent
    after = range(calls[-1] + 1, len(body))
    return next((at for at in after if body[at][1].text and body[at][1].indent < depth), None)


def _message(body: Sequence[Numbered], name: str) -> int | None:
    texts = [at for at, (_, x) in enumerate(body) if x.role is Role.TEXT and x.text != name]
    panics = [at for at, (_, line) in enumerate(body) if PANIC in line.text]
    texts = [at for at in texts if at >= min(panics, default=0)]
    if not texts:
        return None
    # Advice may come before the exception, while a comparison may quote any.
    trace = next((at for at in range(texts[0], len(body)) if body[at][1].role in _TRACE), len(body))
    advice = not any(_VALUE.match(body[at][1].text) for at in texts[:_EARLY])
    texts = [at for count, at in enumerate(texts) if count < _EARLY or (advice and at < trace)]
    for at in texts:
        text = body[at][1].text
        if (EXCEPTION.match(text) or text.startswith("error:")) and text != f"Error: {name}":
            return at
    # What a test logs comes with a level or a place, and what fails it with a complaint.
    for at in texts:
        line = body[at][1]
        logged = not line.gravity and (line.level or line.place)
        if not logged and line.indent <= body[texts[0]][1].indent:
            return at
    return texts[0]


def _continuation(body: Sequence[Numbered], at: int) -> list[Numbered]:
    """The lines that go on with a message, up to the trace or the quoted code."""
    opening, found, parted = body[at][1], [], False
    for number, line in body[at + 1 :]:
        quotes = line.role is Role.SOURCE and not line.text.startswith("code:")
        if quotes or line.role is Role.FRAME or (opening.level == RAISED) != (line.level == RAISED):
            break
        if line.level and line.text and line.indent < opening.indent:
            break
        if line.role is Role.TEXT:
            goes_on = line.indent >= max(opening.indent, 1) or _VALUE.match(line.text)
            if parted and not goes_on and not _LABEL_ONLY.match(opening.text):
                break
            found.append((number, line))
        parted = line.role is Role.BLANK and not line.level
    return found


def _opening(lines: list[Numbered]) -> tuple[list[Numbered], list[Numbered]]:
    """The lines that make the message whole, and the others."""
    count = 1
    while count <= min(_OPENING_LINES, len(lines) - 1) and _LABEL_ONLY.match(
        lines[count - 1][1].text
    ):
        count += 1
    return lines[:count], lines[count:]


def _root_cause(body: Sequence[Numbered], at: int) -> list[Numbered]:
    """Of a chain of exceptions, Java prints the one that began it last, and Python first."""
    if wrapped := [each for each in body[at + 1 :] if each[1].text.startswith("Caused by: ")]:
        return wrapped[-1:]
    links = (end for end in range(at) if body[end][1].text.startswith(_CHAINED))
    first = _python_message(body[: next(links, 0)])
    return [] if first is None or body[first][1].text == body[at][1].text else [body[first]]


def _values(lines: list[Numbered]) -> set[int]:
    """The lines that compare values, and those that hold the value for a label above them."""
    compare = {number for number, line in lines if _VALUE.match(line.text)}
    labels = {number for number, line in lines if _LABEL_ONLY.match(line.text)}
    return compare | labels | {number + 1 for number in labels}


def _most_telling(lines: list[Numbered], values: set[int]) -> list[Numbered]:
    """Values first. Of two dumps that are nearly the same, the lines that differ."""
    if len(lines) > _STATEMENT_LINES:
        counts = Counter(line.text.rstrip(",}] ") for _, line in lines)
        differing = [each for each in lines if counts[each[1].text.rstrip(",}] ")] == 1]
        if 2 * len(differing) < len(counts):
            lines = differing
        else:
            lines = [each for each in lines if each[0] in values] or lines
    return sorted(lines, key=lambda each: each[0] not in values)[:_STATEMENT_LINES]


def _deepest_first(frames: list[Numbered], message: int) -> list[Numbered]:
    """A trace follows its message. A place above that is often only the test's own."""
    below = [each for each in frames if each[0] > message]
    above = frames[: len(frames) - len(below)]
    if above and PANIC in above[-1][1].text:  # which blames a macro's caller, unlike its trace
        return [above[-1], *below]
    return below + (above if above and above[0][1].text.startswith("at ") else above[::-1])


def _own(frames: list[Numbered]) -> list[Numbered]:
    return [each for each in frames if each[1].place and not each[1].place.library]


def _trace(own: list[Numbered]) -> tuple[int, ...]:
    tests = [number for number, line in own if line.place and line.place.in_tests]
    return (*(number for number, _ in own[:_CALLERS]), *tests[:1])


def _failing_code(body: Sequence[Numbered], python_frame: int | None) -> int | None:
    """Python quotes each frame's code: under the frame, or above it with a pointer."""
    pointed = [n for n, x in body if x.role is Role.SOURCE and x.text.startswith(_POINTED)]
    if python_frame is None:
        return pointed[0] if pointed else None
    lines = dict(body)
    frame, below = lines[python_frame], lines.get(python_frame + 1)
    if below and below.indent > frame.indent and below.level == frame.level:
        return python_frame + 1
    return max((number for number in pointed if number < python_frame), default=None)


def _attached(body: Sequence[Numbered], at: int) -> list[int]:
    """The rest of the message's paragraph, and any frame or code further on."""
    numbers, parted = [], False
    for number, line in body[at:]:
        parted = parted or line.role is Role.BLANK
        if not parted or line.role in (Role.FRAME, Role.SOURCE):
            numbers.append(number)
    return numbers
