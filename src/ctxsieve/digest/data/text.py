"""The digest of a text of no known form: its outline or what recurs in it, and then its start."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from ctxsieve.digest.data.column import is_grave
from ctxsieve.digest.data.excerpts import numbered, quote_ends, within
from ctxsieve.digest.data.outline import Outline
from ctxsieve.digest.data.templates import Group, Grouping, Template
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, listing, times

_OUTLINE_SHARE = 0.75
_OUTLINE_WIDTH = 120
_TEMPLATE_SHARE = 0.3
_COUNTS_SHARE = 0.4
_TEMPLATE_BYTES, _SLOT_BYTES = 260, 45
_RECURRING = 8  # lines of one template
_TEMPLATES = 12
_EXCEPTIONS = 25  # more rare lines than this are no exceptions
_MAX_PICKS = 400  # more than a page holds
_MAX_INDENT = 24
_MAX_FOLDERS = 10_000
_PARENT_LINES = 100
_DEEPER = 1.6  # a line counts as this much later for each level of indentation


class Prose:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        if not wish.essentials:
            quote_ends(page, 1, self._lines.total)


class Outlined:
    """A document or source code."""

    def __init__(self, lines: Lines, noun: str, outline: Outline) -> None:
        self._lines, self._noun, self._outline = lines, noun, outline

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        outline = self._outline
        page.put((0,), f"[the upper or first {self._noun}s, by line number]")
        with within(page, _OUTLINE_SHARE):
            ranked = sorted(outline, key=outline.__getitem__)
            if all(page.put((n,), numbered(self._lines, n, _OUTLINE_WIDTH)) for n in ranked):
                page.put((0,), f"[{self._noun}s, by line number]")
        quote_ends(page, 1, self._lines.total)


class Listing:
    """Paths, alone or in front of lines as from `grep`."""

    def __init__(self, lines: Lines, *, of_matches: bool) -> None:
        self._lines, self._of_matches = lines, of_matches

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        counts, noun = self._counts, "file" if self._of_matches else "folder"
        names = times(
            (name.decode("utf-8", "replace"), n) for name, n in counts.most_common(_MAX_PICKS)
        )
        text = listing(names, int(page.room * _COUNTS_SHARE), len(counts))
        page.put((0,), f"[lines in each of {counted(len(counts), noun)}] {text}")
        quote_ends(page, 1, self._lines.total, WIDTH)

    @cached_property
    def _counts(self) -> Counter[bytes]:
        """Matches by file; paths by folder, at the first depth where there are enough to list."""
        patterns = [rb"(?m)^([^\s:]++):(?!$)"]
        if not self._of_matches:
            patterns = [rb"(?m)^((?:[^/\n]*+/){0,%d})(?=.)" % depth for depth in range(1, 9)]
        best: Counter[bytes] = Counter()
        for pattern in patterns:
            counts: Counter[bytes] = Counter()
            for _, block in self._lines.blocks():
                counts.update(name or b"./" for name in re.findall(pattern, block))
                if best and len(counts) > _MAX_FOLDERS:
                    return best
            best = counts
            if max(counts.values(), default=0) * 2 < self._lines.total:
                break
        return best


class Patterned:
    """A text whose lines recur with other values: a report, a plan, YAML, a page's snapshot."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def _grouping(self) -> Grouping[tuple[int, bool]]:
        return Grouping(self._lines, _indent_and_gravity)

    @cached_property
    def _templates(self) -> list[tuple[Group[tuple[int, bool]], Template]]:
        """Of the commonest groups, those in which something varies."""
        groups = sorted(self._grouping.groups, key=lambda group: -len(group.numbers))
        common = (x for x in groups[: 3 * _TEMPLATES] if len(x.numbers) >= _RECURRING)
        templates = ((group, Template(group)) for group in common)
        return list(
            islice(((x, template) for x, template in templates if template.slots), _TEMPLATES)
        )

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        with within(page, _TEMPLATE_SHARE):
            heading = "[recurring lines; <…> is what varies]\n"
            for rank, (group, template) in enumerate(self._templates):
                text = template.render(_TEMPLATE_BYTES, _SLOT_BYTES).strip()
                at_least = "at least " * (group.label in self._grouping.ungrouped)
                count = f"{at_least}{len(group.numbers):,}"
                if page.put((0, rank), f"{heading}[{count} like line {group.numbers[0]}] {text}"):
                    heading = ""
        page.put((1, 0), "[a choice of lines that favours the unusual, by line number]")
        for number in islice(self._picks(), _MAX_PICKS):
            text = numbered(self._lines, number)
            if not page.put((1, number), text, [(number, number)]) and page.room < WIDTH // 3:
                break

    def _picks(self) -> Iterator[int]:
        """The exceptions under their parents, then each group in turn, upper ones first."""
        groups = self._grouping.groups
        yield from (1, self._lines.total)
        rare = [x for x in groups if len(x.numbers) <= 2]
        odd = [x.numbers[0] for x in groups if x.label[1]][:_EXCEPTIONS]
        odd += [n for x in rare for n in x.numbers] * (len(rare) <= _EXCEPTIONS)
        odd += _odd_lines(template for _, template in self._templates)
        for number in odd:
            yield number
            yield from self._parent(number)
        depths = {indent: at for at, indent in enumerate(sorted({x.label[0] for x in groups}))}
        turns = sorted(
            (turn * _DEEPER ** min(depths[x.label[0]], _TEMPLATES), number)
            for x in groups
            for turn, number in enumerate(x.numbers[: _MAX_PICKS * 10 // len(groups) + 1], 1)
        )
        seen = set()
        for _, number in turns:
            if (line := self._lines[number]) not in seen:
                seen.add(line)
                yield number

    def _parent(self, number: int) -> Iterator[int]:
        indent = _indent(self._lines[number])
        above = range(number - 1, max(number - _PARENT_LINES, 0), -1) if indent else ()
        return islice((n for n in above if self._lines[n] and _indent(self._lines[n]) < indent), 1)


def _odd_lines(templates: Iterable[Template]) -> list[int]:
    columns = (column for template in templates for column in template.slots.values())
    oddities = sorted(
        (x for column in columns for x in column.oddities()), key=lambda x: (x.urgency, x.total)
    )
    return [oddity.rows[0] for oddity in oddities][:_EXCEPTIONS]


def _indent(line: str | bytes) -> int:
    return len(line) - len(line.lstrip())


def _indent_and_gravity(line: str) -> tuple[int, bool] | None:
    """None for a line without words."""
    return (min(_indent(line), _MAX_INDENT), is_grave(line)) if re.search(r"[^\W_]", line) else None


def is_patterned(lines: Lines) -> bool:
    """Whether most lines of a sample from the text's start and middle have their like in it."""
    sample = [
        *lines.between(1, 100),
        *lines.between(max(lines.total // 2, 101), lines.total // 2 + 100),
    ]
    groups = Grouping(
        Lines(b"\n".join(line[:WIDTH] for line in sample)), _indent_and_gravity
    ).groups
    sizes = [len(group.numbers) for group in groups]
    return sum(size for size in sizes if size > 2) * 2 > sum(sizes)
