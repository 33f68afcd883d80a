"""Answers exact questions, for `ctx_read` and `ctxsieve read`: which sources, lines or matches."""

import time
from collections.abc import Callable
from typing import NamedTuple

from ctxsieve.base.budgets import GREP_BYTES, READ_BYTES
from ctxsieve.base.errors import UserError
from ctxsieve.store import reading
from ctxsieve.store.reading import Stored, matches
from ctxsieve.store.reading.grep import SECONDS, OutOfTime, Pattern
from ctxsieve.store.reading.listing import listing
from ctxsieve.store.wording import Spell, ending
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size

WAIT_MS = 30_000
_LINES_BEFORE_OUTCOME = 30
_AWAITED_BYTES = 200
_NOTE_BYTES = 70  # The last note may add the state of a job, the number of lines or an offset.
_LEAST_BYTES = 100  # Each read returns at least this much text, so that it makes progress.


class Question(NamedTuple):
    source: str = ""
    start: int | None = None
    end: int | None = None
    """Either may be negative, to count from the last line, which is -1."""
    offset: int = 0
    grep: str = ""
    context: int = 0
    max_bytes: int | None = None
    wait_for: str = ""
    timeout: int | None = None
    """It is in milliseconds."""

    @property
    def seconds_to_wait(self) -> float:
        by_default = WAIT_MS if self.wait_for else 0
        return (by_default if self.timeout is None else self.timeout) / 1000


class Asker(NamedTuple):
    """What differs between the tool and the command."""

    spell: Spell
    next_line: Callable[[str], int | None] = lambda label: None
    """Given a label, it returns the number of a running job's next whole line."""


class Answer(NamedTuple):
    text: str
    notes: list[str]
    """They follow the text in brackets, and say where to go on and how a job stands."""
    label: str = ""

    def __str__(self) -> str:
        return "\n".join(filter(None, [self.text, *(f"[{note}]" for note in self.notes)]))


def answer(workspace: Workspace, question: Question, asker: Asker) -> Answer:
    has_range = question.start is not None or question.end is not None
    is_long = has_range and not question.grep
    budget = question.max_bytes or (READ_BYTES if is_long else GREP_BYTES)
    if not (question.source or question.grep):
        return Answer(listing(workspace, budget, lambda label: bool(asker.next_line(label))), [])
    if question.grep and not has_range:
        pattern = Pattern(question.grep)
        sources = reading.matching(workspace, question.source)
        if len(sources) > 1 or not question.source:
            return Answer(matches.in_all(sources, pattern, question.context, budget), [])
    elif not question.source:
        raise UserError("a range of lines needs a source")
    return _from_one(_source(workspace, question.source, asker), question, asker, budget)


def still_awaited(workspace: Workspace, question: Question, asker: Asker) -> str | None:
    """Return the source's label, unless the awaited line has come or its run is over."""
    if not question.source:
        raise UserError("waiting needs the source of a background job")
    stored = _source(workspace, question.source, asker)
    may_grow = asker.next_line(stored.label) or (stored.run and stored.run.exit_code is None)
    return stored.label if may_grow and not _awaited(stored, question) else None


def _source(workspace: Workspace, name: str, asker: Asker) -> Stored:
    if asker.next_line(name):  # A job that has printed nothing has nothing stored.
        return reading.find(workspace, name) or Stored(name, bytes)
    return reading.named(workspace, name)


def _from_one(stored: Stored, question: Question, asker: Asker, budget: int) -> Answer:
    next_line, lines = asker.next_line(stored.label), _range(stored, question)
    if not (lines or next_line or (stored.run and lines.start == stored.lines + 1)):
        wanted = f"{question.start or 1}-{question.end or ''}"
        raise UserError(f"{stored.label} has lines 1-{stored.lines}; {wanted} is not among them")

    notes = []
    if stored.name not in (stored.label, question.source):  # A part of its path was given.
        notes.append(f"This is {stored.name}")
    awaited = _awaited(stored, question) if question.wait_for else None
    if question.seconds_to_wait and question.start is None and not question.grep:
        # Whoever waits wants the outcome, which is not at the beginning.
        lines = range(max(1, (awaited or lines.stop) - _LINES_BEFORE_OUTCOME), lines.stop)
        if lines.start > 1:
            notes.append(f"Shown from line {lines.start}")
    if awaited:
        line = stored.read(awaited, awaited, _AWAITED_BYTES).decode("utf-8", "ignore").rstrip()
        notes.append(f"Awaited line {awaited}: {line}")
    elif question.wait_for:
        notes.append("No line matches the awaited pattern")

    text, last_note = "", ""
    room = budget - sum(size(note) + len("\n[]") for note in notes)
    if not lines:
        notes.append(f"No lines after {stored.lines}" if stored.lines else "No output yet")
    elif question.grep:
        room -= _last_note_bytes(stored, question, asker.spell)
        text, resume = matches.in_one(stored, Pattern(question.grep), lines, question.context, room)
        last_note = _continue(asker.spell, resume, question.end) if resume else ""
    else:
        text, last_note = _lines(stored, lines, question, room, asker.spell, bool(next_line))
    # A job's last line gives its exit status, so a note need not repeat it.
    shows_last_line = text and not (question.grep or last_note) and lines.stop > stored.lines
    exit_code = stored.run.exit_code if stored.run else None
    if next_line:
        resume = min(next_line, max(lines.stop, lines.start))
        last_note = f"Running. {last_note or _continue(asker.spell, resume)}"
    elif exit_code is not None and (question.seconds_to_wait or not lines) and not shows_last_line:
        last_note = f"Ended with {ending(exit_code)}. {last_note}".strip()
    return Answer(text, [*notes, last_note] if last_note else notes, stored.label)


def _range(stored: Stored, question: Question) -> range:
    def number(given: int) -> int:
        return given if given >= 0 else stored.lines + 1 + given

    last = stored.lines if question.end is None else min(stored.lines, number(question.end))
    return range(max(1, number(question.start or 1)), last + 1)


def _lines(
    stored: Stored, lines: range, question: Question, budget: int, spell: Spell, will_grow: bool
) -> tuple[str, str]:
    """Return exactly those lines, and if they do not all fit, a note on where to go on."""
    offset = question.offset
    text = stored.read(lines.start, lines[-1], offset + budget + 1)
    first, text = lines.start + text.count(b"\n", 0, offset), text[offset:]
    room = max(budget - _last_note_bytes(stored, question, spell), _LEAST_BYTES)
    if len(text) <= (room if will_grow else budget):
        return text.decode("utf-8", "ignore").removesuffix("\n"), ""
    whole, has_line_end, _ = text[:room].rpartition(b"\n")
    if has_line_end:
        last_note = _continue(spell, first + whole.count(b"\n") + 1, question.end)
        return whole.decode("utf-8", "ignore"), f"{last_note}; there are {stored.lines} lines"
    part = text[:room].decode("utf-8", "ignore")
    end = {} if question.end is None else {"end": question.end}
    rest = spell(start=lines.start, **end, offset=offset + size(part))
    return part, f"Line {first} goes on: continue with {rest}"


def _continue(spell: Spell, start: int, end: int | None = None) -> str:
    return f"Continue with {spell(start=start) if end is None else spell(start=start, end=end)}"


def _last_note_bytes(stored: Stored, question: Question, spell: Spell) -> int:
    return size(_continue(spell, stored.lines, question.end)) + _NOTE_BYTES


def _awaited(stored: Stored, question: Question) -> int | None:
    """Return the number of the first line that has what is waited for."""
    if not (text := question.wait_for or question.grep):
        return None
    first = _range(stored, question).start
    deadline = time.monotonic() + SECONDS
    try:
        return next(Pattern(text).lines_in(stored.held, first, None, deadline), None)
    except OutOfTime:
        raise UserError(f"{text!r} takes too long on {stored.label}") from None
