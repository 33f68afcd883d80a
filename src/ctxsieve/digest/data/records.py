"""The digest of JSON, JSON Lines or XML: its paths, its first records and those that stand out."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, partial
from itertools import chain, islice
from typing import Any, NamedTuple

from ctxsieve.digest.data.column import Column, write_columns
from ctxsieve.digest.data.jsontext import Parsed, abridged, read_json, spelled
from ctxsieve.digest.data.notable import write_notable_rows
from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Shape, Sheet, brief
from ctxsieve.digest.data.xmltree import read_xml
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted

_MAX_PATHS = 400
_MAP_KEYS = 30  # An object with more keys than this, whose values are alike, is a map.
_PATHS_SHARE = 0.65
_FEW_RECORDS, _FIRST_RECORDS = 30, 2


class Record(NamedTuple):
    """A value at the top of the text, or an item of an array or map."""

    place: str
    value: Any
    outer: "Record | None" = None

    def quote(self, width: int) -> Entry:
        """The first string of the record around it may say what it belongs to."""
        around = self.outer.value if self.outer and self.outer.place else None
        names = [x for x in around.values() if type(x) is str] if type(around) is dict else []
        within = f" (in {abridged(names[0], NOTE_BYTES)})" if names else ""
        return Entry(f"{_name(self.place)}{within}: {abridged(self.value, width)}")


class Field(Column):
    """The values at one path. `origins` has, for each, the index of its holder in `parent`."""

    def __init__(
        self, path: str, values: list[Any], origins: list[int], parent: "Field | None" = None
    ) -> None:
        self.path, self.everything, self._origins, self._parent = path, values, origins, parent
        scalars = [x for x in values if type(x) not in (dict, list)]
        spellings = {scalar: spelled(scalar) for scalar in set(scalars)}
        super().__init__(_name(path), [spellings[scalar] for scalar in scalars])

    @cached_property
    def _places(self) -> list[int]:
        return [at for at, x in enumerate(self.everything) if type(x) not in (dict, list)]

    def describe(self, width: int) -> str:
        count, notes = len(self.everything), []
        if self.path.endswith("[]"):
            notes.append(counted(count, "item" if self.record(0).place[-1] == "]" else "member"))
        elif count < self.holders:
            notes.append(f"in {count:,} of {self.holders:,}")
        if (rest := count - len(self.values)) and (self.values or not any(self.everything)):
            notes.append(f"{rest:,} {'nested' if self.values else 'empty'}")
        return "; ".join([*notes, super().describe(width)] if self.values else notes)

    def children(self) -> Iterator["Field"]:
        objects = {at: x for at, x in enumerate(self.everything) if type(x) is dict}
        lists: dict[int, Any] = {at: x for at, x in enumerate(self.everything) if type(x) is list}
        if _is_map(list(objects.values())):
            lists = dict(sorted((lists | {at: x.values() for at, x in objects.items()}).items()))
            objects = {}
        if origins := [at for at, items in lists.items() for _ in items]:
            yield Field(f"{self.path}[]", list(chain(*lists.values())), origins, self)
        for key in islice(dict.fromkeys(chain(*objects.values())), _MAX_PATHS + 1):
            origins = [at for at, members in objects.items() if key in members]
            field = Field(self.path + _step(key), [objects[x][key] for x in origins], origins, self)
            field.holders = len(objects)
            yield field

    def record(self, index: int) -> Record:
        """The record that a value is or belongs to. At the top, an origin is a line's number."""
        value, origin, parent = self.everything[index], self._origins[index], self._parent
        if parent is None:
            return Record(f"line {origin} " if len(self.everything) > 1 else "", value)
        outer = parent.record(origin)
        if not self.path.endswith("[]"):
            return outer
        holder, at = parent.everything[origin], index - bisect_left(self._origins, origin)
        step = _step(list(holder)[at] if type(holder) is dict else at)
        # Below its record's own path, the parent's path has only keys.
        return Record(outer.place + parent.path.rpartition("[]")[2] + step, value, outer)

    def quote(self, index: int) -> Entry:
        """The record that holds a value, and the value itself if the short form leaves it out."""
        value, record = self.everything[self._places[index]], self.record(self._places[index])
        if record.value is value and record.outer and record.outer.place:
            record = record.outer
        row, shown = record.quote(2 * LINE_BYTES), abridged(value, NOTE_BYTES)
        return row if shown.rstrip('…"') in row.text else Entry(f"{row.text} with {shown}")


def records(lines: Lines) -> Shape | None:
    parsed = read_json(lines) or read_xml(lines)
    return partial(_write, lines, parsed) if parsed else None


def _write(lines: Lines, parsed: Parsed, sheet: Sheet) -> None:
    values, is_series = [value for _, value in parsed.values], len(parsed.values) > 1
    fields = [Field("", values, [number for number, _ in parsed.values])]
    for field in fields:  # The list grows, so the shallowest paths come first.
        if len(fields) < _MAX_PATHS and len(field.values) < len(field.everything):
            fields += field.children()
    series = f", a series of {counted(len(values), 'value')}" if is_series else ""
    which = "by path" if len(fields) < _MAX_PATHS else "the shallowest paths"
    sheet.title(f"{parsed.title}{series}; {which}")
    sheet.set_aside(lines, parsed.others, "not JSON")
    lists = (x for x in fields if x.path[-2:] in ("", "[]") and len(x.everything) > 1)
    main = next(lists, None)
    shown = range(len(main.everything) if main and not main.values else 0)
    room = int(sheet.room * _PATHS_SHARE) if main else sheet.room - NOTE_BYTES
    if len(shown) > _FEW_RECORDS:
        shown = shown[:_FIRST_RECORDS]
    elif shown:
        room //= 2
    write_columns(sheet, [field for field in fields if field.describe(0)], "path", room)
    width = max(sheet.room // max(len(shown), 4) - NOTE_BYTES // 2, 2 * NOTE_BYTES)
    sheet.extend(main.record(index).quote(width) for index in shown if main)
    write_notable_rows(sheet, fields, Field.quote)


def _step(key: str | int) -> str:
    """How jq gets to a member or an item."""
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if key.isidentifier() else f".{json.dumps(key, ensure_ascii=False)}"


def _name(path: str) -> str:
    return brief(f".{path}" if path[:1] in ("", "[") else path.strip(), LINE_BYTES // 2)


def _is_map(objects: list[dict[str, Any]]) -> bool:
    """Whether the keys are data, such as ids or names of packages, rather than names of fields."""
    sample = objects[:: len(objects) // 100 + 1]
    keys = {key for each in sample for key in each}
    is_alike = len({type(value) for each in sample for value in each.values()}) == 1
    seldom_recur = 4 * len(keys) > sum(map(len, sample))
    return len(keys) > _MAP_KEYS and seldom_recur and (is_alike or len(keys) > _MAX_PATHS // 2)
