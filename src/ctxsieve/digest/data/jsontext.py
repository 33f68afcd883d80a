"""Reads the JSON values in a text, and writes one back in a limited number of bytes."""

import json
import re
from itertools import islice
from typing import Any, NamedTuple

from ctxsieve.digest.data.sample import MAX_BYTES, OPENING_BYTES
from ctxsieve.digest.data.sheet import brief
from ctxsieve.digest.lines import Lines
from ctxsieve.text.budget import size

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{},]')
_CLOSERS = {"[": "]", "{": "}"}
_START = re.compile(r'(?m)^ *(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+\s*,))')
_NOT_SPACE = re.compile(r"\S")
_LITERALS = {None: "null", True: "true", False: "false"}
_LIMITS = ((200, 30), (80, 20), (40, 16), (24, 6))  # bytes of a string, members of an object
# A number is kept as the bytes that it was written with, so that it can be told from a string.
_DECODER = json.JSONDecoder(parse_int=str.encode, parse_float=str.encode, parse_constant=str.encode)


class Parsed(NamedTuple):
    title: str
    values: list[tuple[int, Any]]
    """Each value at the top, after the number of the line on which it starts."""
    others: list[int]
    """The numbers of the lines that hold something else."""


def read_json(lines: Lines) -> Parsed | None:
    """Reads one document, a series or JSON Lines, if they make up most of the text."""
    text = lines.data[:MAX_BYTES].decode("utf-8", "replace")
    if not (start := _START.search(text, 0, OPENING_BYTES)):
        return None
    at, number = start.start(), text.count("\n", 0, start.start()) + 1
    values, others, is_cut = [], list(range(1, number)), False
    while not is_cut and (token := _NOT_SPACE.search(text, at)):
        number, at = number + text.count("\n", at, token.start()), token.start()
        try:
            value, end = _DECODER.raw_decode(text, at) if text[at] in _CLOSERS else (None, at)
        except RecursionError:
            return None
        except json.JSONDecodeError as error:
            # A bad line among JSON Lines is skipped. A larger value is read as far as it goes.
            is_large = 2 * (error.pos - at) > at or text.count("\n", at, error.pos) > 1
            end, closers = _last_cut(text, at, error.pos) if is_large else (at, "")
            is_cut = bool(closers)
            value = _DECODER.decode(text[at:end] + closers) if is_cut else None
        if value is None:
            others.append(number)
            end = text.find("\n", at) % (len(text) + 1)
        else:
            values.append((number, value))
        number, at = number + text.count("\n", at, end), end
    is_partial = is_cut or len(lines.data) > MAX_BYTES
    others = [other for other in others if other < number or not is_partial]
    if not values or 4 * sum(len(lines[other]) for other in others) > at or 2 * at < len(text):
        return None
    title = f"JSON, read only up to a point in line {number}" if is_partial else "JSON"
    return Parsed(title, values, others)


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
    return scalar.decode() if type(scalar) is bytes else _LITERALS[scalar]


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
