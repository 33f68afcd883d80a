"""Writes a JSON value on one line within a budget. `…` marks what is left out."""

import json
from collections.abc import Iterator
from typing import Any

from ctxsieve.digest.data.jsonstream import Number
from ctxsieve.digest.data.jsontree import ITEMS, LITERALS, MEMBERS, Path
from ctxsieve.digest.data.values import brief
from ctxsieve.text.budget import clip, size

_LEAST_VALUE = 24  # bytes; with fewer, a member is better left out
_NAMING_KEYS = {"name", "title", "id", "number", "key", "file", "path", "metadata"}
_NAMING_KEYS |= {"state", "status", "message", "msg", "error"}


def abridged(value: Any, room: int, path: Path = (), wanted: str = "") -> str:
    """About `room` bytes, which keep what leads along `path` to the scalar `wanted`, if given."""
    if (whole := _whole(value, room)) is not None:
        return whole
    if isinstance(value, list):
        return _array(value, room, path, wanted)
    if isinstance(value, dict):
        return _object(value, room, path, wanted)
    return _cut(value, max(room - size('"…"'), _LEAST_VALUE))


def _array(items: list[Any], room: int, path: Path, wanted: str) -> str:
    holders = (at for at, item in enumerate(items) if _holds(item, path[1:], wanted))
    start = next(holders, 0) if path else 0
    parts = ["…"] * bool(start)
    if room >= _LEAST_VALUE or path:
        parts.append(abridged(items[start], room - 8, path[1:], wanted))
    for item in items[start + 1 :] if parts else ():
        if (whole := _whole(item, room - 8 - size(",".join(parts)))) is None:
            break
        parts.append(whole)
    rest = len(items) - start - len(parts) + bool(start)
    return "[" + ",".join(parts + [f"…{rest:,} more"] * bool(rest)) + "]"


def _object(members: dict[str, Any], room: int, path: Path, wanted: str) -> str:
    leading = (
        key
        for key, member in members.items()
        if path[0] in (f".{key}", MEMBERS) and _holds(member, path[1:], wanted)
    )
    lead = next(leading, None) if path else None
    texts = {} if lead is None else {lead: abridged(members[lead], room * 2 // 3, path[1:], wanted)}
    room -= sum(size(key) + size(text) + 4 for key, text in texts.items())
    needs: dict[str, int] = {}
    spare = room
    for key in sorted(members, key=lambda key: _dullness(key, members[key])):
        if key != lead and not (needs and _is_link(members[key])):
            whole = _whole(members[key], room)
            need = room if whole is None else size(whole)
            spare -= size(key) + 4 + min(need, 2 * _LEAST_VALUE)
            if spare < 0 and (needs or not (lead or room >= _LEAST_VALUE)):
                break
            needs[key] = need
    given = _shares(list(needs.values()), room - sum(size(key) + 4 for key in needs))
    texts |= {key: abridged(members[key], share) for key, share in zip(needs, given, strict=True)}
    parts = [f'"{brief(key)}":{texts[key]}' for key in members if key in texts]
    return "{" + ",".join(parts + ["…"] * (len(texts) < len(members))) + "}"


def _shares(needs: list[int], room: int) -> list[int]:
    """Divides `room` evenly, passing on to the larger needs what the smaller leave."""
    given = [0] * len(needs)
    for rank, at in enumerate(sorted(range(len(needs)), key=needs.__getitem__)):
        given[at] = min(needs[at], max(room, 0) // (len(needs) - rank))
        room -= given[at]
    return given


def _dullness(key: str, member: Any) -> int:
    """What names a record is kept first, and what says least goes first."""
    if not member or _is_link(member):
        return 3
    return 0 if key.lower() in _NAMING_KEYS else 1 + isinstance(member, dict)


def _is_link(member: Any) -> bool:
    return isinstance(member, str) and member.startswith("http")


def _whole(value: Any, room: int) -> str | None:
    """None if it does not fit. The work is bounded by `room`, not by the size of the value."""
    parts = []
    for part in _parts(value, room):
        if (room := room - size(part)) < 0:
            return None
        parts.append(part)
    return "".join(parts)


def _parts(value: Any, room: int) -> Iterator[str]:
    if isinstance(value, list | dict):
        opening, closing = "[]" if isinstance(value, list) else "{}"
        yield opening
        for at, item in enumerate(value):
            yield "," * bool(at)
            if isinstance(value, dict):
                yield _cut(item, room) + ":"
            yield from _parts(value[item] if isinstance(value, dict) else item, room)
        yield closing
    else:
        yield _cut(value, room)


def _cut(scalar: Any, room: int) -> str:
    if not isinstance(scalar, str):
        return LITERALS[scalar]
    kept = clip(scalar[: max(room, 0)], max(room, 0))
    kept += "…" * (len(kept) < len(scalar))
    return kept if isinstance(scalar, Number) else json.encoder.encode_basestring(kept)


def _holds(value: Any, path: Path, wanted: str) -> bool:
    if not path:
        return not wanted or (
            not isinstance(value, list | dict) and LITERALS.get(value, value) == wanted
        )
    if isinstance(value, dict):
        key = path[0][1:]
        inner = list(value.values()) if path[0] == MEMBERS else [value[key]] if key in value else []
    else:
        inner = value if isinstance(value, list) and path[0] == ITEMS else []
    return any(_holds(member, path[1:], wanted) for member in inner)
