"""Passages, and how they are written: a heading, and then lines numbered as by `grep -n`."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from ctxsieve_retrieval.chunking import Kind
from ctxsieve_retrieval.result import Hit

CUT = "…"
_MAX_TITLE = 60
_MAX_OUTERMOST = 20  # So many characters hold "Page 12" or a sheet's name.


class Passage(NamedTuple):
    """Verbatim lines that follow each other."""

    hit: Hit
    first_line: int
    last_line: int
    title: str
    text: str
    starts_inside: bool = False
    ends_inside: bool = False
    """Of a long line, only a part may be shown."""
    section: tuple[int, int] | None = None
    """These are the first and last line of its definition, section or record."""


def short_title(title: str) -> str:
    """A long path keeps its last part, and also its first if that is short."""
    if len(title) <= _MAX_TITLE:
        return title
    *outer, last = title.split(" > ")
    kept = outer[:1] if outer and len(outer[0]) <= _MAX_OUTERMOST else []
    if len(kept) < len(outer):
        kept.append(CUT)
    return " > ".join([*kept, last if len(last) <= _MAX_TITLE else last[:_MAX_TITLE] + CUT])


def write(passages: Sequence[Passage]) -> str:
    """Passages that follow each other under the same heading share it."""
    lines: list[str] = []
    previous = None
    for _, group in groupby(passages, place_of):
        together = list(group)
        first = together[0]
        last_line = max(passage.last_line for passage in together)
        lines += heading(first._replace(last_line=last_line), previous)
        lines += (line for passage in together for line in _numbered(passage))
        previous = first
    return "\n".join(lines)


def heading(passage: Passage, previous: Passage | None = None) -> list[str]:
    """The label is left out if the passage before is from the same one."""
    hit, title, header = passage.hit, passage.title, passage.hit.chunk.header
    name = hit.source.label
    age = f"(older run; the newest is {hit.newer_run})" if hit.newer_run else ""
    if previous and previous.hit.source.id == hit.source.id:
        name, age = "", "(older run)" if age else ""
    first, last = passage.section or (passage.first_line, passage.last_line)
    span = f":{first}-{last}" if last > first else f":{first}"
    # The header of code is its signature, which is shown as a line of its own.
    if (hit.chunk.kind == Kind.CODE and passage.section) or header in passage.text:
        header = ""
    return list(filter(None, [" ".join(filter(None, [f"[{name}{span}]", title, age])), header]))


def place_of(passage: Passage) -> tuple[object, ...]:
    chunk = passage.hit.chunk
    record = chunk.header if chunk.kind == Kind.RECORD else ""
    return passage.hit.source.id, passage.title, passage.section, record


def _numbered(passage: Passage) -> Iterator[str]:
    before, after = CUT if passage.starts_inside else "", CUT if passage.ends_inside else ""
    for number, line in enumerate(f"{before}{passage.text}{after}".split("\n"), passage.first_line):
        yield f"{number}:{line}"
