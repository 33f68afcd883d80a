"""The numbers of clauses, headings and list items, which a Word file does not hold but computes."""

import re
from collections import defaultdict
from typing import NamedTuple

from lxml import etree

from ctxsieve.documents.markup import ordinal

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"

_MAX_STYLE_ANCESTORS = 20


class _ListLevel(NamedTuple):
    start: int
    form: str
    text: str
    """Such as "%1.%2)"."""
    is_legal: bool
    """Whether the levels above it are written in digits too."""


class Numbering:
    """Must be shown the paragraphs in their order."""

    def __init__(self, definitions: etree._Element, styles: etree._Element | None) -> None:
        self._kinds = {each.get(f"{W}abstractNumId"): each for each in definitions}
        self._lists = {each.get(f"{W}numId"): each for each in definitions.iterfind(f"{W}num")}
        self._styles = {
            each.get(f"{W}styleId"): each for each in ([] if styles is None else styles)
        }
        self._levels: dict[str, dict[int, _ListLevel]] = {}
        self._counts: dict[str, dict[int, int]] = defaultdict(dict)
        """Lists of one kind count on from one another, unless one restarts."""

    def label(self, paragraph: etree._Element) -> str | None:
        """None for a paragraph without a number, as one with a bullet is."""
        name, depth = (self._inherited(paragraph, key) for key in ("numId", "ilvl"))
        if (own := self._lists.get(name)) is None:
            return None
        counts = self._counts[kind := _value(own, "abstractNumId")]
        if name not in self._levels:
            self._levels[name] = _levels(self._kinds.get(kind)) | _levels(own)
            for restart in own.iterfind(f"{W}lvlOverride"):
                if start := _value(restart, "startOverride"):
                    counts[int(restart.get(f"{W}ilvl", 0))] = int(start) - 1
        levels, at = self._levels[name], int(depth or 0)
        if not (level := levels.get(at)) or level.form == "bullet":
            return None
        counts[at] = counts.get(at, level.start - 1) + 1
        for deeper in [each for each in counts if each > at]:
            del counts[deeper]

        def number(mark: re.Match[str]) -> str:
            part = levels.get(above := int(mark[1]) - 1, level)
            return ordinal(counts.get(above, part.start), "" if level.is_legal else part.form)

        return re.sub(r"%(\d)", number, level.text)

    def _inherited(self, paragraph: etree._Element, key: str) -> str:
        holder: etree._Element | None = paragraph
        for _ in range(_MAX_STYLE_ANCESTORS):
            if holder is None:
                break
            if value := _value(holder, "pPr", "numPr", key):
                return value
            parent = _value(holder, "pPr", "pStyle") or _value(holder, "basedOn")
            holder = self._styles.get(parent)
        return ""


def _levels(holder: etree._Element | None) -> dict[int, _ListLevel]:
    return {
        int(level.get(f"{W}ilvl", 0)): _ListLevel(
            int(_value(level, "start") or 0),
            _value(level, "numFmt"),
            _value(level, "lvlText"),
            level.find(f"{W}isLgl") is not None,
        )
        for level in ([] if holder is None else holder.iter(f"{W}lvl"))
    }


def _value(holder: etree._Element, *path: str) -> str:
    found = holder.find("/".join(W + name for name in path))
    return "" if found is None else found.get(f"{W}val", "")
