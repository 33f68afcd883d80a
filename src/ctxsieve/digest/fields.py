"""The shape of JSON values: a column for each path that leads to a scalar."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, repeat
from typing import Any

from ctxsieve.digest.columns import UNUSUAL, Column, Oddity, clip, is_exception

Path = tuple[str, ...]
ITEMS, MEMBERS = "[]", ".*"  # steps of a path; a key's step is the key after a dot
MAX_DEPTH = 10
_MAX_PATHS = 300
_MAP_KEYS = 40
_ALIKE_MEMBERS = 8
_LITERALS = {True: "true", False: "false", None: "null"}


class Fields:
    """A value's record is what to show if it stands out: the outermost item that holds it."""

    def __init__(self) -> None:
        self._columns: dict[Path, Column] = {}
        self._counts: Counter[Path] = Counter()
        self._holders: Counter[Path] = Counter()  # the objects and arrays at a path
        self._with: dict[Path, Any] = {}
        self._without: dict[Path, Any] = {}
        self._keys: dict[Path, str] = {}

    def add(self, path: Path, values: Sequence[Any], records: Sequence[Any] | None = None) -> None:
        if not values or len(path) > MAX_DEPTH:
            return
        if path not in self._counts and len(self._counts) >= _MAX_PATHS:
            return
        self._counts[path] += len(values)
        self._with.setdefault(path, records and records[0])
        types = set(map(type, values))
        for kind, add in ((dict, self._add_objects), (list, self._add_arrays)):
            if types == {kind}:
                add(path, values, records)
                return
            if kind in types:
                mask = [type(value) is kind for value in values]
                add(path, [*compress(values, mask)], records and [*compress(records, mask)])
        if types & {dict, list, bool, type(None)}:
            values = list(map(scalar, values))
        self._columns.setdefault(path, Column()).add(values, records or [None] * len(values))

    def _add_objects(
        self, path: Path, objects: Sequence[Any], records: Sequence[Any] | None
    ) -> None:
        keys = dict.fromkeys(chain.from_iterable(objects))
        if (*path, MEMBERS) in self._keys or _is_collection(objects[0], len(keys)):
            self._keys.setdefault((*path, MEMBERS), ", ".join(map(clip, list(keys)[:5])))
            members = [value for members in objects for value in members.values()]
            own = [{key: value} for members in objects for key, value in members.items()]
            self.add((*path, MEMBERS), members, _spread(records, objects) if records else own)
            return
        # Outside any record, one object may arrive in several parts.
        self._holders[path] += len(objects) if records else 0
        for key in keys:
            field = (*path, f".{key}")
            try:
                self.add(field, [record[key] for record in objects], records)
            except KeyError:
                mask = [key in record for record in objects]
                values = [record[key] for record in compress(objects, mask)]
                self.add(field, values, records and [*compress(records, mask)])
                if field in self._counts:
                    self._without.setdefault(field, records and records[mask.index(False)])

    def _add_arrays(self, path: Path, arrays: Sequence[Any], records: Sequence[Any] | None) -> None:
        items = list(chain.from_iterable(arrays))
        if records:
            self._holders[path] += len(arrays)
        self.add((*path, ITEMS), items, _spread(records, arrays) if records else items)

    def describe(self) -> list[tuple[Path, str]]:
        """A line for each collection and each field, in the order met."""
        lines = []
        for path, count in self._counts.items():
            facts = []
            if path[-1:] == (ITEMS,):
                facts.append(f"{count:,} item{'s' * (count != 1)}")
            elif path in self._keys:
                facts.append(f"{count:,} keys, like {self._keys[path]}")
            elif path and count < self._holders[path[:-1]]:
                facts.append(f"in {count:,}")
            if path in self._columns:
                facts.append(self._columns[path].describe())
            if facts:
                lines.append((path, f"{clip(''.join(path) or '.', 100)}: {'; '.join(facts)}"))
        return lines

    def oddities(self) -> Iterator[tuple[Path, Oddity]]:
        for path, count in self._counts.items():
            found = list(self._columns[path].oddities()) if path in self._columns else []
            total = self._holders[path[:-1]] if path else 0
            if is_exception(count, total):
                found.append(Oddity(UNUSUAL, self._with[path], None))
            elif path in self._without and is_exception(total - count, total):
                found.append(Oddity(UNUSUAL, self._without[path], None))
            yield from ((path, oddity) for oddity in found if oddity.record is not None)

    def samples(self) -> Iterator[tuple[Path, Any]]:
        """The first record of each outermost collection of objects."""
        for path, record in self._with.items():
            if isinstance(record, dict) and path == record_path(path):
                yield path, record


def record_path(path: Path) -> Path:
    """The part of `path` that leads to a record."""
    steps = (at for at, step in enumerate(path, 1) if step in (ITEMS, MEMBERS))
    return path[: next(steps, 0)]


def scalar(value: Any) -> str:
    if isinstance(value, dict | list):
        return "{…}" if isinstance(value, dict) else "[…]"
    return value if isinstance(value, str) else _LITERALS[value]


def _is_collection(first: dict[str, Any], keys: int) -> bool:
    """Whether objects like `first`, with so many `keys` in all, use keys as ids, not as fields."""
    if len(first) > _MAP_KEYS or keys > len(first) + _MAP_KEYS * 2:
        return True
    layouts = {tuple(value) if isinstance(value, dict) else None for value in first.values()}
    return len(first) >= _ALIKE_MEMBERS and len(layouts) == 1 and None not in layouts


def _spread(records: Sequence[Any], collections: Sequence[Any]) -> list[Any]:
    return list(chain.from_iterable(map(repeat, records, map(len, collections))))
