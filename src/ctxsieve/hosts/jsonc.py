"""Reads JSON with comments, and edits it in place so that all else stays byte for byte."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]
_Token = re.Match[str]

_MAX_NESTING = 200  # Settings are shallow, and editing recurses once for each level.
# A token is a comment, a string, a mark or a bare word. Only text that parses is ever edited.
_TOKEN = r"""(?s)//[^\n]*|/\*.*?\*/|(["'])(?:\\.|(?!\1).)*+\1|[][{},:]|[^][{},:\s/]+"""


class _Node(NamedTuple):
    """A value's place in the text, which no library's parser tells."""

    key: str | int
    key_start: int
    start: int
    end: int
    children: list["_Node"]
    comma: int | None = None


def loads(text: str) -> Any:
    """Raise ValueError for what is not JSON5, which includes JSON with comments."""
    try:
        return json.loads(text.strip() or "{}")
    except ValueError:
        import pyjson5  # Hooks read these files, and most are plain JSON.

    try:
        return pyjson5.decode(text, _MAX_NESTING)
    except pyjson5.Json5Exception as error:
        place = re.search(r"near (\d+)", str(error))  # Only the message has the place, from 1.
        at = max(int(place[1]) - 1, 0) if place else 0
        raise json.JSONDecodeError("invalid JSON", text, at) from error


def without_comments(text: str) -> str:
    """Replace each comment by spaces, so that all else stays in its place."""
    return re.sub(_TOKEN, lambda t: re.sub(r".", " ", t[0]) if t[0][0] == "/" else t[0], text)


def put(text: str, keys: Keys, value: Any) -> str:
    """Set `keys` to `value`, making what lies on the way. An index past the end appends."""
    text = text if text.strip() else "{}\n"
    node, missing = _find(text, keys)
    if missing and text[node.start] in "{[":
        return _insert(text, node, missing[0], nested(missing[1:], value))
    spelled = _dumps(text, nested(missing, value), _indent(text, node.start))
    return text[: node.start] + spelled + text[node.end :]


def delete(text: str, keys: Keys) -> str:
    (parent, _), (node, _) = _find(text, keys[:-1]), _find(text, keys)
    before, after = text[: node.key_start], text[node.end :]
    if node.comma:
        after = text[node.end : node.comma] + text[node.comma + 1 :]
    # The node's line goes with it, unless what follows could end up inside a comment.
    if after.startswith("\n") or not [*re.finditer(_TOKEN, before)][-1][0].startswith("//"):
        before = before.rstrip()
    if not node.comma and len(parent.children) > 1 and (comma := parent.children[-2].comma):
        before = before[:comma] + before[comma + 1 :]
    if len(before) == parent.start + 1 and after.lstrip()[0] in "}]":
        after = after.lstrip()
    return before + after


def holds_comments(text: str, keys: Keys) -> bool:
    """Whether a comment would go with the value at `keys`, or with the file if there are none."""
    node, _ = _find(text, keys)
    part = text[node.start : node.end] if keys else text
    return part != without_comments(part)


def nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _find(text: str, keys: Keys) -> tuple[_Node, Keys]:
    """Follow `keys` as far as they exist. Return the last node, and the keys that are left."""
    tokens = re.finditer(_TOKEN, without_comments(text))
    node = _parse("", 0, next(tokens), tokens)
    while keys and (named := [child for child in node.children if child.key == keys[0]]):
        node, keys = named[-1], keys[1:]
    return node, keys


def _insert(text: str, node: _Node, key: str | int, value: Any) -> str:
    outer = _indent(text, node.start)
    before, after = text[: node.end - 1].rstrip(), text[node.end - 1 :]
    closing = text[len(before) : node.end - 1]
    indent, comma = outer + _unit(text), ""
    if not node.children:
        closing = f"\n{outer}"
    else:
        last = node.children[-1]
        if "\n" in text[node.start : last.key_start]:
            indent = _indent(text, last.key_start)
        if last.comma is None:
            before = f"{before[: last.end]},{before[last.end :]}"
        else:
            comma = ","
    name = "" if isinstance(key, int) else f"{json.dumps(key)}: "
    return f"{before}\n{indent}{name}{_dumps(text, value, indent)}{comma}{closing}{after}"


def _dumps(text: str, value: Any, indent: str) -> str:
    return json.dumps(value, indent=_unit(text)).replace("\n", f"\n{indent}")


def _indent(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _unit(text: str) -> str:
    """Find the file's own step of indentation."""
    lines = (line for line in text[:5000].split("\n") if line.lstrip().startswith('"'))
    return next((_indent(line, len(line)) for line in lines if line[0] != '"'), "  ")


def _parse(key: str | int, key_start: int, opening: _Token, rest: Iterator[_Token]) -> _Node:
    token, children = opening, list[_Node]()
    while opening[0] in ("{", "[") and (token := next(rest))[0] not in ("}", "]"):
        if token[0] == ",":
            children[-1] = children[-1]._replace(comma=token.start())
        elif opening[0] == "[":
            children.append(_parse(len(children), token.start(), token, rest))
        else:
            name = loads(token[0]) if token[0][0] in "\"'" else token[0]
            _colon, first = next(rest), next(rest)
            children.append(_parse(name, token.start(), first, rest))
    return _Node(key, key_start, opening.start(), token.end(), children)
