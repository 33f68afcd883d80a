"""Reads the JSON values in a text, and writes one back in a limited number of bytes."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from ctxsieve.digest.data.sheet import brief
from ctxsieve.text.budget import size

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},]')
_CLOSERS = {"[": "]", "{": "}"}
_SPACE = re.compile(r"\s*")
_LITERALS = {None: "null", True: "true", False: "false"}
_LIMITS = ((200, 30), (80, 20), (40, 12), (24, 6))  # the bytes of a string, and the members shown


class Number(str):
    """A number as it was written."""

    __slots__ = ()


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, strict=False
)


class Parsed(NamedTuple):
    values: list[Any]
    lines: list[int]
    """The number of the line on which each value starts."""
    others: list[int]
    """The numbers of the lines that hold something else."""
    broken_at: int = 0
    """The line at which the last value breaks off, if it does. Nothing after it was read."""


def parse(text: str, start: int) -> Parsed:
    """Reads arrays and objects from the offset `start` on: one document, a series or JSON Lines."""
    number = text.count("\n", 0, start) + 1
    parsed = Parsed([], [], list(range(1, number)))
    at = start
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        number += text.count("\n", at, space.end())
        at = space.end()
        try:
            value, end = _DECODER.raw_decode(text, at) if text[at] in _CLOSERS else (None, at)
        except json.JSONDecodeError as error:
            # A bad line among JSON Lines is skipped. A larger value is read as far as it goes.
            is_large = 2 * (error.pos - at) > at - start or text.count("\n", at, error.pos) > 1
            end, closers = _last_cut(text, at, error.pos) if is_large else (at, "")
            if closers:
                parsed.values.append(_DECODER.decode(text[at:end] + closers))
                parsed.lines.append(number)
                return parsed._replace(broken_at=number + text.count("\n", at, end))
            value = None
        if value is None:
            parsed.others.append(number)
            end = text.find("\n", at) % (len(text) + 1)
        else:
            parsed.values.append(value)
            parsed.lines.append(number)
            number += text.count("\n", at, end)
        at = end
    return parsed


def _last_cut(text: str, start: int, stop: int) -> tuple[int, str]:
    """The offset of the last comma between whole records, and the brackets that are open there."""
    closers, cut = "", (start, "")
    for token in _TOKEN.finditer(text, start, stop):
        if token[0] in _CLOSERS:
            closers = _CLOSERS[token[0]] + closers
        elif token[0] != ",":
            closers = closers.removeprefix(token[0])
        elif "]" not in closers[1:] or 2 * (cut[0] - start) < stop - start:
            cut = token.start(), closers
    return cut


def spelled(scalar: Any) -> str:
    """A string in quotes, or a number or literal as it is written."""
    if type(scalar) is str:
        return f'"{scalar}"'
    return scalar if type(scalar) is Number else _LITERALS[scalar]


def abridged(value: Any, width: int) -> str:
    """The value on one line, with `…` wherever a string, array or object is cut."""
    for depth in (4, 2, 1):
        for string_bytes, members in _LIMITS[: 3 if depth > 1 else None]:
            if size(text := _abridged(value, depth, string_bytes, members)) <= width:
                return text
    return brief(text, width)


def _abridged(value: Any, depth: int, string_bytes: int, members: int) -> str:
    if type(value) is str:
        return json.dumps(brief(value, string_bytes), ensure_ascii=False).replace("\\\\n", "\\n")
    if not isinstance(value, dict | list):
        return spelled(value)
    limits = (depth - 1, string_bytes, members)
    if isinstance(value, dict):
        pairs = islice(value.items(), members if depth else 0)
        parts = [f"{_abridged(key, *limits)}:{_abridged(x, *limits)}" for key, x in pairs]
    else:
        parts = [_abridged(item, *limits) for item in value[: members // 4 if depth else 0]]
    if len(parts) < len(value):
        parts.append("…")
    return ("{%s}" if isinstance(value, dict) else "[%s]") % ",".join(parts)
