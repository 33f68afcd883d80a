"""The digest of a text whose lines recur with other values: a report, a plan, YAML, a snapshot."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice, takewhile, zip_longest
from typing import NamedTuple

from ctxsieve.digest.data.excerpts import numbered, probes, text_of
from ctxsieve.digest.data.grouping import Group, Grouping
from ctxsieve.digest.data.template import Template
from ctxsieve.digest.data.values import is_grave
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page

_TEMPLATE_SHARE = 0.3
_TEMPLATE_BYTES, _SLOT_BYTES, _KEY_BYTES = 400, 45, 300
_TOP_INDENT, _KEY_TOKENS = 2, 4
_RARE, _RECURRING = 2, 8  # lines of one template, at most and at least
_TEMPLATES = 12
_EXCEPTIONS = 25  # more rare lines than this are no exceptions
_MAX_PICKS = 400  # more than a page holds
_MAX_INDENT = 24
_PARENT_LINES, _NEAR_LINES = 100, 4
_DEEPER = 1.6  # a line counts as this much later for each level of indentation
_SAMPLE_LINES = 80
_INDENTS = " \t\xa0│├└─┬|`+\\"  # a tree indents with its branches
_KEYED = r" *(?:- )?[\w./\"-]+:(?: |$)"


class Standing(NamedTuple):
    indent: int
    is_grave: bool


class Patterned:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    @cached_property
    def _grouping(self) -> Grouping[Standing]:
        return Grouping(self._lines, _standing)

    @cached_property
    def _templates(self) -> list[tuple[Group[Standing], Template]]:
        """Of the commonest groups, those in which something varies."""
        groups = sorted(self._grouping.groups, key=lambda group: -len(group.numbers))
        common = (x for x in groups[: 3 * _TEMPLATES] if len(x.numbers) >= _RECURRING)
        pairs = ((group, Template.of(group)) for group in common)
        return list(islice((pair for pair in pairs if pair[1].slots), _TEMPLATES))

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        with page.within(_TEMPLATE_SHARE):
            heading = "[recurring lines; <…> is what varies]\n"
            for rank, (group, template) in enumerate(self._templates):
                # The values of a top key, such as `name`, are the text's table of contents.
                is_key = group.label.indent <= _TOP_INDENT and len(group.tokens) <= _KEY_TOKENS
                text = template.render(_TEMPLATE_BYTES, _KEY_BYTES if is_key else _SLOT_BYTES)
                is_branch = group.words[0] in _INDENTS
                if is_branch or (len(group.tokens) <= _KEY_TOKENS and text.endswith(", …>")):
                    continue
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
        rare = [x for x in groups if len(x.numbers) <= _RARE]
        grave = zip_longest(*(x.numbers[:_EXCEPTIONS] for x in groups if x.label.is_grave))
        odd = list(islice(filter(None, chain.from_iterable(grave)), _EXCEPTIONS))
        odd += [n for x in rare for n in x.numbers] * (len(rare) <= _EXCEPTIONS)
        odd += _odd_lines(template for _, template in self._templates)
        for number in odd:
            yield number
            yield from self._context(number)
        depths = {indent: at for at, indent in enumerate(sorted({x.label.indent for x in groups}))}
        turns = sorted(
            (turn * _DEEPER ** depths[x.label.indent], number)
            for x in groups
            for turn, number in enumerate(x.numbers[: _MAX_PICKS * 10 // len(groups) + 1], 1)
        )
        # Comments at the very top are mostly a licence.
        seen = set(takewhile(lambda line: line[:1] in b"#", self._lines.between(1, _SAMPLE_LINES)))
        for _, number in turns:
            if (line := self._lines[number]) not in seen:
                seen.add(line)
                yield number

    def _context(self, number: int) -> Iterable[int]:
        """The line that this one is indented under and, if that is near, the lines between."""
        indent = _indent(text_of(self._lines, number))
        for above in range(number - 1, max(number - _PARENT_LINES, 0), -1) if indent else ():
            if self._lines[above] and _indent(text_of(self._lines, above)) < indent:
                return range(above, number) if number - above <= _NEAR_LINES else [above]
        return ()


def _odd_lines(templates: Iterable[Template]) -> list[int]:
    columns = (column for template in templates for column in template.slots.values())
    oddities = sorted(
        (x for column in columns for x in column.oddities()), key=lambda x: (x.urgency, x.total)
    )
    return [oddity.rows[0] for oddity in oddities][:_EXCEPTIONS]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(_INDENTS))


def _standing(line: str) -> Standing | None:
    """None for a line without words."""
    if not re.search(r"[^\W_]", line):
        return None
    return Standing(min(_indent(line), _MAX_INDENT), is_grave(line))


def is_patterned(lines: Lines) -> bool:
    """Whether most lines are keys, or most at the start and in the middle have their like there."""
    spread = probes(lines)
    if sum(bool(re.match(_KEYED, line)) for line in spread) * 2 > len(spread):
        return True
    middle = max(lines.total // 2, _SAMPLE_LINES) + 1
    sample = lines.between(1, _SAMPLE_LINES) + lines.between(middle, middle + _SAMPLE_LINES)
    grouping = Grouping(Lines(b"\n".join(line[:WIDTH] for line in sample)), _standing)
    sizes = [len(group.numbers) for group in grouping.groups]
    return sum(size for size in sizes if size > _RARE) * 2 > sum(sizes)
