"""Answers exact questions, for `ctx_read` and `ctxsieve read`: which sources, lines or matches."""

from collections.abc import Callable
from typing import NamedTuple

from ctxsieve.base.errors import UserError
from ctxsieve.store import reading
from ctxsieve.store.reading import Stored
from ctxsieve.store.wording import Spell
from ctxsieve.store.workspace import Workspace
from ctxsieve.text.budget import size

DEFAULT_BYTES = 8000
WAIT_MS = 30_000
_WAY_ON_BYTES = 100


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
    """In milliseconds."""

    @property
    def seconds_to_wait(self) -> float:
        return (WAIT_MS * bool(self.wait_for) if self.timeout is None else self.timeout) / 1000


class Asker(NamedTuple):
    """What differs between the tool and the command."""

    spell: Spell
    range_bytes: int
    """The most for a range of lines, where the question sets no limit."""
    next_line: Callable[[str], int | None] = lambda label: None
    """Where a running job's next whole line will be, by its label."""


class Answer(NamedTuple):
    text: str
    notes: list[str]
    """What follows the text in brackets: where to go on, and how a job stands."""
    label: str = ""

    def __str__(self) -> str:
        return "\n".join(
            [self.text] * bool(self.text or not self.notes) + [f"[{n}]" for n in self.notes]
        )


def answer(workspace: Workspace, question: Question, asker: Asker) -> Answer:
    has_range = question.start is not None or question.end is not None
    budget = question.max_bytes or (
        asker.range_bytes if has_range and not question.grep else DEFAULT_BYTES
    )
    if not (question.source or question.grep):
        from ctxsieve.store.listing import listing

        return Answer(listing(workspace, budget, lambda label: bool(asker.next_line(label))), [])
    if question.grep and not has_range:
        from ctxsieve.store import matches
        from ctxsieve.store.grep import Pattern

        pattern = Pattern(question.grep)
        sources = reading.matching(workspace, question.source)
        if len(sources) > 1 or not question.source:
            return Answer(matches.in_all(sources, pattern, question.context, budget), [])
    elif not question.source:
        raise UserError("a range of lines needs a source")
    return _from_one(workspace, _source(workspace, question.source, asker), question, asker, budget)


def still_awaited(workspace: Workspace, question: Question, asker: Asker) -> str | None:
    """The source's label, unless the awaited line has come or its run is known to be over."""
    if not question.source:
        raise UserError("waiting needs the source of a background job")
    stored = _source(workspace, question.source, asker)
    may_grow = asker.next_line(stored.label) or (stored.run and stored.run.exit_code is None)
    return stored.label if may_grow and not _awaited(stored, question) else None


def _source(workspace: Workspace, name: str, asker: Asker) -> Stored:
    if asker.next_line(name):  # a job that has printed nothing has nothing stored
        return reading.find(workspace, name) or Stored(name, bytes)
    return reading.named(workspace, name)


def _from_one(
    workspace: Workspace, stored: Stored, question: Question, asker: Asker, budget: int
) -> Answer:
    next_line = asker.next_line(stored.label)
    notes = _index_note(workspace) if stored.is_ahead_of_index else []
    if question.wait_for:
        found = _awaited(stored, question)
        notes.append(
            f"Awaited, at line {found}" if found else "No line matches the awaited pattern"
        )
    lines = _range(stored, question)
    budget -= sum(size(note) + len("\n[]") for note in notes)
    way_on = ""
    if not lines:
        if not (next_line or (stored.run and lines.start == stored.lines + 1)):
            wanted = f"{question.start or 1}-{question.end or ''}"
            raise UserError(
                f"{stored.label} has lines 1-{stored.lines}; {wanted} is not among them"
            )
        text = ""
        notes.append(f"No lines after {stored.lines}" if stored.lines else "No output yet")
    elif question.grep:
        from ctxsieve.store import matches
        from ctxsieve.store.grep import Pattern

        pattern = Pattern(question.grep)
        text, resume = matches.in_one(stored, pattern, lines, question.context, budget)
        way_on = _continue(asker.spell, question, resume) if resume else ""
    else:
        text, way_on = _lines(
            stored, lines, question, budget - _WAY_ON_BYTES * bool(next_line), asker.spell
        )
    if next_line:
        resume = min(next_line, max(lines.stop, lines.start))
        notes.append(f"Running. {way_on or _continue(asker.spell, Question(), resume)}")
    elif way_on:
        notes.append(way_on)
    elif (
        stored.run
        and stored.run.exit_code is not None
        and (not lines or (question.grep and question.seconds_to_wait))
    ):
        notes.append(f"Ended with exit {stored.run.exit_code}")
    return Answer(text, notes, stored.label)


def _range(stored: Stored, question: Question) -> range:
    def number(given: int) -> int:
        return given if given >= 0 else stored.lines + 1 + given

    last = stored.lines if question.end is None else min(stored.lines, number(question.end))
    return range(max(1, number(question.start or 1)), last + 1)


def _lines(
    stored: Stored, lines: range, question: Question, budget: int, spell: Spell
) -> tuple[str, str]:
    """Exactly those lines, and if they do not fit, where to go on."""
    first, offset = lines.start, question.offset
    text = stored.read(first, lines[-1], offset + budget + 1)
    first, text = first + text.count(b"\n", 0, offset), text[offset:]
    if len(text) <= budget:
        return text.decode("utf-8", "ignore").removesuffix("\n"), ""
    shown = text[: budget - _WAY_ON_BYTES]
    if b"\n" in shown:
        whole = shown[: shown.rfind(b"\n")]
        following = first + whole.count(b"\n") + 1
        way_on = _continue(spell, question, following) + f"; there are {stored.lines} lines"
        return whole.decode("utf-8", "ignore"), way_on
    part = shown.decode("utf-8", "ignore")
    rest = spell(start=lines.start, offset=offset + size(part))
    return (part, f"Line {first} goes on: continue with {rest}")


def _continue(spell: Spell, question: Question, start: int) -> str:
    end = {} if question.end is None else {"end": question.end}
    return f"Continue with {spell(start=start, **end)}"


def _awaited(stored: Stored, question: Question) -> int | None:
    """The number of the first line that has what is waited for."""
    if not (text := question.wait_for or question.grep):
        return None
    from ctxsieve.store.grep import Pattern

    lines = _range(stored, question)
    return next(Pattern(text).matches(stored.read(lines.start, stored.lines), lines.start), None)


def _index_note(workspace: Workspace) -> list[str]:
    """A search would still find the old text, if another writer keeps the new out of the index."""
    from ctxsieve_retrieval import StoreError

    try:
        with workspace.catalog.store.writing(0):
            return []
    except StoreError as error:
        return [
            f"This is the file as it is now. The newest changes are not searchable yet: {error}"
        ]
