"""Reads JSON with comments, and edits it in place so that all else stays byte for byte."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_MAX_NESTING = 200  # settings are shallow, and editing recurses once for each level
# A comment, a string, a mark, or a bare word such as a number. Only text that parses is edited.
_TOKEN = r"""(?s)//[^\n]*|/\*.*?\*/|(["'])(?:\\.|(?!\1).)*+\1|[][{},:]|[^][{},:\s/]+"""

_Token = re.Match[str]


class _Node(NamedTuple):
    start: int
    end: int
    members: list["_Member"]  # a wholly quoted type would cost hooks a millisecond to compile


class _Member(NamedTuple):
    key: str | int
    start: int
    value: _Node
    comma: int | None


def loads(text: str) -> Any:
    """Raises ValueError for what is not JSON5, of which JSON with comments is a part."""
    try:
        return json.loads(text.strip() or "{}")
    except ValueError:
        import pyjson5  # only now, since most files are plain JSON and hooks read them

    try:
        return pyjson5.decode(text, _MAX_NESTING)
    except pyjson5.Json5Exception as error:
        place = re.search(r"near (\d+)", str(error))  # its only way to tell, counted from 1
        at = max(int(place[1]) - 1, 0) if place else 0
        raise json.JSONDecodeError("invalid JSON", text, at) from error


def without_comments(text: str) -> str:
    """Each is blanked, so that places stay where they are."""
    return re.sub(_TOKEN, lambda t: re.sub(r".", " ", t[0]) if t[0][0] == "/" else t[0], text)


def put(text: str, keys: Keys, value: Any) -> str:
    """Set `keys` to `value`, making what lies on the way. An index past the end appends."""
    text = text if text.strip() else "{}\n"
    node = _parse(text)
    for depth, key in enumerate(keys):
        if text[node.start] not in "{[":  # a null
            value = nested(keys[depth:], value)
            break
        if not (member := _member(node, key)):
            return _insert(text, node, key, nested(keys[depth + 1 :], value))
        node = member.value
    return text[: node.start] + _dumps(text, value, _indent(text, node.start)) + text[node.end :]


def delete(text: str, keys: Keys) -> str:
    parent = _find(text, keys[:-1])
    member = _member(parent, keys[-1])
    assert member
    node = member.value
    before, after = text[: member.start], text[node.end :]
    if member.comma is not None:
        after = text[node.end : member.comma] + text[member.comma + 1 :]
    # The member's line goes with it, unless what follows could end up inside a comment.
    if after.startswith("\n") or not [*_tokens(before)][-1][0].startswith("//"):
        before = before.rstrip()
    if member.comma is None and len(parent.members) > 1:
        comma = parent.members[-2].comma
        assert comma is not None
        before = before[:comma] + before[comma + 1 :]
    if len(before) == parent.start + 1 and after.lstrip()[0] in "}]":
        after = after.lstrip()
    return before + after


def holds_comments(text: str, keys: Keys) -> bool:
    """Whether a comment would go with the value at `keys`, or with the file if there are none."""
    node = _find(text, keys)
    return any(map(_is_comment, _tokens(text[node.start : node.end] if keys else text)))


def nested(keys: Keys, value: Any) -> Any:
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def _find(text: str, keys: Keys) -> _Node:
    node = _parse(text)
    for key in keys:
        member = _member(node, key)
        assert member
        node = member.value
    return node


def _member(node: _Node, key: str | int) -> _Member | None:
    return next((member for member in reversed(node.members) if member.key == key), None)


def _insert(text: str, node: _Node, key: str | int, value: Any) -> str:
    outer = _indent(text, node.start)
    before, after = text[: node.end - 1].rstrip(), text[node.end - 1 :]
    closing = text[len(before) : node.end - 1]
    indent, comma = outer + _unit(text), ""
    if not node.members:
        closing = f"\n{outer}"
    else:
        last = node.members[-1]
        if "\n" in text[node.start : last.start]:
            indent = _indent(text, last.start)
        if last.comma is None:
            before = f"{before[: last.value.end]},{before[last.value.end :]}"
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
    """The file's own step of indentation."""
    lines = (line for line in text[:5000].split("\n") if line.lstrip().startswith('"'))
    return next((_indent(line, len(line)) for line in lines if line[0] != '"'), "  ")


def _tokens(text: str) -> Iterator[_Token]:
    return re.finditer(_TOKEN, text)


def _is_comment(token: _Token) -> bool:
    return token[0].startswith("/")


def _parse(text: str) -> _Node:
    """Where each value stands in `text`, which a library's parser does not tell."""
    tokens = (token for token in _tokens(text) if not _is_comment(token))
    return _node(next(tokens), tokens)


def _node(opening: _Token, tokens: Iterator[_Token]) -> _Node:
    if opening[0] not in ("{", "["):
        return _Node(*opening.span(), [])
    members: list[_Member] = []
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            members[-1] = members[-1]._replace(comma=token.start())
        elif opening[0] == "[":
            members.append(_Member(len(members), token.start(), _node(token, tokens), None))
        else:
            key = loads(token[0]) if token[0][0] in "\"'" else token[0]
            _colon, first = next(tokens), next(tokens)
            members.append(_Member(key, token.start(), _node(first, tokens), None))
    return _Node(opening.start(), token.end(), members)
