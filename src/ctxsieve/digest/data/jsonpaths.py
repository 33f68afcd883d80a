"""Gathers the values of a JSON document by their path, as jq would write it."""

import json
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

_MAX_PATHS = 400
_MAP_KEYS = 30  # An object with more keys than this, whose values are alike, is a map.


class Path:
    """The values at one path. `origins` has, for each, the index of its container in `parent`."""

    def __init__(self, name: str, parent: "Path | None" = None, key: str | None = None) -> None:
        self.name, self.parent, self.key = name, parent, key
        self.values: list[Any] = []
        self.origins: list[int] = []
        self.children: list[Path] = []
        self.depth: int = parent.depth + 1 if parent else 0

    def __iter__(self) -> Iterator["Path"]:
        """This path and all below it, in the order of the document."""
        yield self
        for child in self.children:
            yield from child

    def step(self, index: int) -> str:
        """How jq gets from its container to the value at this index."""
        if self.key is not None:
            return member(self.key)
        origin = self.origins[index]
        place = index - bisect_left(self.origins, origin)
        container = self.parent.values[origin] if self.parent else None
        if isinstance(container, dict):
            return member(next(islice(container, place, None)))
        return f"[{place}]"

    def divide(self) -> None:
        """Hands the members of its objects and the items of its arrays to its children."""
        is_map = _is_map([value for value in self.values if type(value) is dict])
        children: dict[str | None, Path] = {}
        for origin, value in enumerate(self.values):
            if type(value) is list or (is_map and type(value) is dict):
                if None not in children:
                    children[None] = Path(self.name + "[]", self)
                children[None].values += value.values() if isinstance(value, dict) else value
                children[None].origins += [origin] * len(value)
            elif type(value) is dict:
                for key, item in value.items():
                    if not (child := children.get(key)):
                        child = children[key] = Path(self.name + member(key), self, key)
                    child.values.append(item)
                    child.origins.append(origin)
        self.children = list(children.values())


def gather(values: list[Any]) -> tuple[Path, bool]:
    """The root of these values' paths, and whether all were gathered. The shallowest come first."""
    root = Path("")
    root.values = values
    pending, count = deque([root]), 0
    while pending and count < _MAX_PATHS:
        path = pending.popleft()
        path.divide()
        pending += path.children
        count += len(path.children)
    return root, not pending


def member(key: str) -> str:
    return f".{key}" if key.isidentifier() else f".{json.dumps(key, ensure_ascii=False)}"


def _is_map(objects: list[dict[str, Any]]) -> bool:
    """Whether the keys are data, such as ids or names of packages, rather than names of fields."""
    sample = objects[:: len(objects) // 100 + 1]
    keys = {key for each in sample for key in each}
    if len(keys) <= _MAP_KEYS:
        return False
    is_alike = len({type(value) for each in sample for value in each.values()}) == 1
    seldom_recur = 4 * len(keys) > sum(map(len, sample))
    return seldom_recur and (is_alike or len(keys) > _MAX_PATHS // 2)
