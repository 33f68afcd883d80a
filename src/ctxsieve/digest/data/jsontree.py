"""The shape of JSON values: a node for each path, with a column for the scalars found there."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, compress, count, repeat
from typing import Any, NamedTuple

from ctxsieve.digest.data.column import Column
from ctxsieve.digest.data.jsonstream import Number, Stream
from ctxsieve.digest.data.tally import EXAMPLES, RARE, Oddity
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.wording import counted

Path = tuple[str, ...]
ITEMS, MEMBERS = "[]", ".*"  # steps of a path; a key's step is the key after a dot
LITERALS = {True: "true", False: "false", None: "null"}

_MAX_DEPTH = 16
_MAX_NESTING = 50  # each level of a broken document parses the window again
_BATCH_WINDOWS = 2  # parsed values take many times the memory of their text
_MAX_NODES = 400
_MAP_KEYS = 60  # an object with more keys uses them as ids, not as names of fields
_ALIKE_MEMBERS = 8  # so does one with this many members of one form
_KEPT_RECORDS = 1000  # more than a page shows
_EXCEPTION_SHARE, _RARE_FIELD_SHARE = 0.05, 0.1
_ENOUGH_RECORDS = 12


class Record(NamedTuple):
    """What is shown of an odd value: the outermost item or member that holds it."""

    path: Path
    place: int | str
    """Its index in an array, its key in an object, or its line."""
    value: Any


Records = Sequence[Record] | None
"""One for each value; None for values that lie outside any record."""


class Node:
    def __init__(self, path: Path, tree: list["Node"]) -> None:
        self.path, self.tree = path, tree
        tree.append(self)
        self.count = 0
        self.records: list[Record] = []
        """The first few, if records start at this path."""
        self.is_partial = False
        """Whether there are paths below this one that have no node."""
        self._column: Column | None = None
        self._children: dict[str, Node] = {}
        self._parent: Node | None = None
        self._objects = self._arrays = 0
        self._has_numbers = False
        self._keys: list[str] = []
        self._holders: list[Record] = []  # the first records with this field
        self._lackers: list[Record] = []  # and without it

    def add(self, values: Sequence[Any], records: Records) -> None:
        self.count += len(values)
        self._holders += (records or [])[: EXAMPLES - len(self._holders)]
        types = set(map(type, values))
        for kinds in {dict}, {list}, types - {dict, list}:
            if not kinds & types:
                continue
            some, theirs = values, records
            if kinds != types:
                mask = list(map(kinds.__contains__, map(type, values)))
                some, theirs = [*compress(values, mask)], records and [*compress(records, mask)]
            if dict in kinds:
                self._objects += len(some)
                self._add_members(some, theirs)
            elif list in kinds:
                self._arrays += len(some)
                self._add_items(some, theirs)
            else:
                marks = "." if Number in kinds else ".,"
                self._column = self._column or Column("".join(self.path), marks)
                self._has_numbers |= Number in kinds
                if (
                    self._has_numbers and str in kinds
                ):  # "12.50" is no number, though it reads as one
                    some = [f'"{value}"' if type(value) is str else value for value in some]
                if not kinds <= {str, Number}:
                    some = list(map(LITERALS.get, some, some))
                self._column.add(some, theirs if theirs else (None,) * len(some))

    def add_records(self, values: Sequence[Any], records: Sequence[Record]) -> None:
        if len(self.records) < _ENOUGH_RECORDS:  # one batch more is all that memory should hold
            self.records += records[:_KEPT_RECORDS]
        self.add(values, records if len(records) == len(values) else None)

    def read(self, stream: Stream) -> None:
        """Adds an array or object that is too long to parse at once, or ends too early.

        All that precedes a fault in the JSON is added before the ValueError is raised.
        """
        if len(self.path) > _MAX_NESTING:
            raise ValueError("nested too deeply")
        is_array = stream.take("[{") == "["
        ends = ",]" if is_array else ",}"
        self._read_parts(stream, [], is_array, lambda: stream.take(ends) == ",")

    def read_series(self, stream: Stream, first: Any) -> None:
        """Adds values that follow one another, as if they were an array."""
        self._read_parts(stream, [first], True, stream.is_followed_by_collection)

    def _read_parts(
        self, stream: Stream, batch: list[Any], is_array: bool, goes_on: Callable[[], bool]
    ) -> None:
        def flush() -> None:
            if is_array:
                self._add_items([batch], None)
            else:
                self._add_members([dict(batch)], None)
            batch.clear()

        self.add([[] if is_array else {}], None)
        refills = stream.refills
        try:
            while True:
                key = "" if is_array else str(stream.value())
                if not is_array:
                    stream.take(":")
                try:
                    batch += stream.items() if is_array else [(key, stream.value())]
                except ValueError:
                    flush()
                    step = ITEMS if is_array else MEMBERS if self._keys else f".{key}"
                    (self._child(step) or Node((*self.path, step), [])).read(stream)
                if not goes_on():
                    return
                if stream.refills > refills + _BATCH_WINDOWS:
                    flush()
                    refills = stream.refills
        finally:
            flush()

    def _child(self, step: str) -> "Node | None":
        if step not in self._children:
            if len(self.path) >= _MAX_DEPTH or len(self.tree) >= _MAX_NODES:
                self.is_partial = True
                return None
            self._children[step] = Node((*self.path, step), self.tree)
            self._children[step]._parent = self
        return self._children[step]

    def _add_items(self, arrays: Sequence[list[Any]], records: Records) -> None:
        items = list(chain.from_iterable(arrays))
        if child := self._child(ITEMS) if items else None:
            if records:
                child.add(items, _spread(records, arrays))
            else:
                # A record for each of a million numbers would take longer than all else.
                some = items if isinstance(items[0], dict | list) else items[:_KEPT_RECORDS]
                own = list(map(Record, repeat(child.path), count(child.count), some))
                child.add_records(items, own)

    def _add_members(self, objects: Sequence[dict[str, Any]], records: Records) -> None:
        keys = list(dict.fromkeys(chain.from_iterable(objects)))
        if not self._children and _is_map(objects, len(keys)):
            self._keys = list(map(brief, keys[:3]))
        if not self._keys:
            for key in keys:
                if child := self._child(f".{key}"):
                    child._add_field(key, objects, records)
        elif child := self._child(MEMBERS):
            members = [member for members in objects for member in members.values()]
            if records:
                child.add(members, _spread(records, objects))
            else:
                pairs = chain.from_iterable(map(dict.items, objects))
                child.add_records(members, [Record(child.path, *pair) for pair in pairs])

    def _add_field(self, key: str, objects: Sequence[dict[str, Any]], records: Records) -> None:
        try:
            values = [members[key] for members in objects]
        except KeyError:
            mask = [key in members for members in objects]
            values = [members[key] for members in compress(objects, mask)]
            if records:
                self._lackers = self._lackers or [records[mask.index(False)]]
                records = list(compress(records, mask))
        self.add(values, records)

    def walk(self) -> Iterator["Node"]:
        if self.count:
            yield self
        for child in self._children.values():
            yield from child.walk()

    def has_facts(self) -> bool:
        """False for a node that only leads to others."""
        return bool(self._column or self.describe(0))

    def is_exception(self) -> bool:
        """Whether few records have this field, or the one that it lies in."""
        parent = self._parent
        is_field = parent is not None and self.path[-1] not in (ITEMS, MEMBERS)
        is_rare = parent and is_field and self.count < parent._objects * _RARE_FIELD_SHARE
        return bool(is_rare or (parent and parent.is_exception()))

    def is_constant(self) -> bool:
        return bool(self._column and self._column.is_constant() and self.count > 2)

    def is_dull(self) -> bool:
        return bool(self._column and self._column.is_dull())

    def describe(self, room: int) -> str:
        facts = []
        step, parent = self.path[-1] if self.path else "", self._parent
        if step == ITEMS:
            facts.append(counted(self.count, "item"))
        elif parent and parent._keys:
            facts.append(
                f"{counted(self.count, 'member')}, with keys such as {', '.join(parent._keys)}"
            )
        elif parent and self.count < parent._objects:
            facts.append(f"in {self.count:,} of {parent._objects:,}")
        if self._column:
            if self._children:
                facts.append(f"{self._objects + self._arrays:,} nested, the rest")
            facts.append(self._column.describe(room))
        if self.is_partial:
            facts.append("has fields that are not summed up here")
        elif not self._children and (nested := self._objects + self._arrays):
            facts.append(f"{'{}' if self._objects else '[]'}{f' ×{nested:,}' * (nested > 1)}")
        return "; ".join(facts)

    def oddities(self) -> Iterator[Oddity]:
        found = list(self._column.oddities()) if self._column else []
        total = (
            self._parent._objects if self._parent and self.path[-1] not in (ITEMS, MEMBERS) else 0
        )
        for claim, some, records in (
            ("{}, which most lack", self.count, self._holders),
            ("no {}", total - self.count, self._lackers),
        ):
            if total >= _ENOUGH_RECORDS and 0 < some <= max(1, total * _EXCEPTION_SHARE):
                found.append(Oddity(RARE, claim, some, records, [""] * len(records)))
        return (oddity for oddity in found if oddity.rows and None not in oddity.rows)


def _is_map(objects: Sequence[dict[str, Any]], keys: int) -> bool:
    """Whether these objects, with so many `keys` in all, use keys as ids."""
    first = objects[0]
    if keys > len(first) + _MAP_KEYS or (keys > _MAP_KEYS and len(objects) == 1):
        return True
    members = [member for members in objects[:_MAP_KEYS] for member in members.values()]
    if keys < _ALIKE_MEMBERS or not all(type(member) is dict for member in members):
        return False
    return len({next(iter(member), None) for member in members}) * 4 <= keys


def _spread(records: Sequence[Record], collections: Sequence[Any]) -> list[Record]:
    return list(chain.from_iterable(map(repeat, records, map(len, collections))))
