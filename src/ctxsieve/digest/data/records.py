"""The digest of JSON, JSON Lines or XML: its paths, its first records and those that stand out."""

from collections import Counter
from functools import cached_property
from itertools import chain, islice
from typing import Any

from ctxsieve.digest.data.column import Column, write_columns
from ctxsieve.digest.data.jsonpaths import Path, gather
from ctxsieve.digest.data.jsontext import Parsed, abridged, spelled
from ctxsieve.digest.data.notable import write_notable_rows
from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Sheet, brief, numbered
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted

_PATHS_SHARE = 0.65
_FEW_RECORDS, _FIRST_RECORDS, _OTHER_LINES = 30, 2, 4
_NAME_BYTES = 160
_KEYS_SHOWN = 3
_PATH_BYTES = 90  # This is the usual length of a path's line.


class Field(Column):
    """The strings, numbers and literals at one path. Containers there are counted instead."""

    def __init__(self, path: Path) -> None:
        self.path, self.holders = path, len(path.parent.values) if path.parent else 0
        self.places = [at for at, x in enumerate(path.values) if not isinstance(x, dict | list)]
        name = path.name if path.name.startswith(".") else f".{path.name}"
        super().__init__(brief(name, _NAME_BYTES), [spelled(path.values[x]) for x in self.places])

    def describe(self, width: int) -> str:
        parts = [*self._notes, super().describe(width)] if self.values else self._notes
        return "; ".join(parts)

    @cached_property
    def _notes(self) -> list[str]:
        """What a script must know besides the values: how many there are, and what is missing."""
        path, notes = self.path, []
        holders = [x for x in path.parent.values if type(x) is dict] if path.parent else []
        if path.key is not None and len(path.values) < len(holders):
            notes.append(f"in {len(path.values):,} of {len(holders):,}")
        elif path.key is None and path.parent:
            notes.append(counted(len(path.values), "member" if holders else "item"))
            if keys := list(islice(chain.from_iterable(holders), _KEYS_SHOWN)):
                notes[-1] += (
                    f" under keys such as {', '.join(abridged(x, NOTE_BYTES) for x in keys)}"
                )
        kinds = Counter(type(value) for value in path.values)
        if self.values or not path.children:
            nouns = ((dict, "object"), (list, "array"))
            notes += [counted(kinds[kind], noun) for kind, noun in nouns if kinds[kind]]
        return notes


class Records:
    """`title` names the notation. Several values at the top make a series, as in JSON Lines."""

    def __init__(self, lines: Lines, parsed: Parsed, title: str) -> None:
        self._lines, self._parsed, self._title = lines, parsed, title

    def write(self, sheet: Sheet) -> None:
        root, is_complete = gather(self._parsed.values)
        self._write_title(sheet, is_complete)
        fields = [field for field in map(Field, root) if field.describe(0)]
        lists = [path for path in root if path.key is None and len(path.values) > 1]
        records = next((path for path in lists if isinstance(path.values[0], dict | list)), None)
        room = int(sheet.room * _PATHS_SHARE) if lists else sheet.room - NOTE_BYTES
        if records and len(records.values) <= _FEW_RECORDS:
            room //= 2
        # The paths that will not fit should be the deepest ones.
        deepest = max(
            sorted(field.path.depth for field in fields)[: room // _PATH_BYTES + 1], default=0
        )
        fields.sort(key=lambda field: max(field.path.depth, deepest - 1))
        write_columns(sheet, fields, "path", room)
        if records:
            count = len(records.values) if len(records.values) <= _FEW_RECORDS else _FIRST_RECORDS
            width = min(max(sheet.room // count - NOTE_BYTES // 2, 2 * NOTE_BYTES), sheet.room // 4)
            sheet.extend(self._quote(records, index, width) for index in range(count))
        write_notable_rows(sheet, fields, self._quote_holder)

    def _write_title(self, sheet: Sheet, is_complete: bool) -> None:
        values, _, others, broken_at = self._parsed
        title = self._title
        if len(values) > 1:
            title += f", a series of {counted(len(values), 'value')}"
        if broken_at:
            title += f", read only up to a point in line {broken_at}"
        sheet.title(f"{title}; {'by path' if is_complete else 'the shallowest paths'}")
        if others:
            examples = ", such as" if len(others) > _OTHER_LINES else ""
            sheet.add(f"[not JSON: {counted(len(others), 'line')}{examples}]")
            half = _OTHER_LINES // 2
            shown = sorted({*others[:half], *others[-half:]})
            sheet.extend((numbered(self._lines, x) for x in shown), keep=sheet.room * 2 // 3)

    def _quote_holder(self, field: Field, index: int) -> Entry:
        """The innermost item of an array or map that holds a value, or else the value alone."""
        path, index = field.path, field.places[index]
        value = path.values[index]
        while path.parent and (path.key is not None or (path is field.path and path.depth > 1)):
            path, index = path.parent, path.origins[index]
        if path.parent is None and len(path.values) == 1:
            return Entry(f"{field.name}: {abridged(value, LINE_BYTES)}")
        row = self._quote(path, index, LINE_BYTES)
        if (shown := abridged(value, NOTE_BYTES)).rstrip('…"') not in row.text:
            return Entry(f"{row.text} with {field.name.removeprefix(path.name)} {shown}")
        return row

    def _quote(self, path: Path, index: int, width: int) -> Entry:
        """A value after its place, and after the first string of each record around it."""
        value, place, names = path.values[index], "", []
        while path.parent:
            place = path.step(index) + place
            path, index = path.parent, path.origins[index]
            if path.key is None and len(path.values) > 1:
                names += _first_string(path.values[index])
        place = place if place.startswith(".") else f".{place}"
        if len(path.values) > 1:
            place = f"line {self._parsed.lines[index]} {place}".removesuffix(" .")
        within = f" (in {', '.join(reversed(names))})" if names else ""
        return Entry(f"{brief(place, _NAME_BYTES)}{within}: {abridged(value, width)}")


def _first_string(record: Any) -> list[str]:
    values = record.values() if isinstance(record, dict) else ()
    return [abridged(value, 2 * NOTE_BYTES) for value in values if value and type(value) is str][:1]
