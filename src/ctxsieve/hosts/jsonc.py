"""Reads JSON with comments, and edits it in place so that all else stays byte for byte."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_COMMENTS = ("LINE_COMMENT", "BLOCK_COMMENT")
_SPACE = ("WHITESPACE", *_COMMENTS)


class _Token(NamedTuple):
    type: str
    start: int
    end: int


class _Member(NamedTuple):
    key: str | int
    start: int
    value: "_Node"
    comma: int | None


class _Node(NamedTuple):
    start: int
    end: int
    members: list[_Member]


def loads(text: str) -> Any:
    """Raises ValueError for what is not JSON5, of which JSON with comments is a part."""
    try:
        return json.loads(text.strip() or "{}")
    except ValueError:
        import json5

        return json5.loads(text)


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
    if after.startswith("\n") or _token_types(before.rstrip())[-1] != "LINE_COMMENT":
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
    types = _token_types(text[node.start : node.end] if keys else text)
    return any(comment in types for comment in _COMMENTS)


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
    from json5.tokenizer import tokenize

    return (_Token(str(token.type), token.index, token.end) for token in tokenize(text))


def _token_types(text: str) -> list[str]:
    return [token.type for token in _tokens(text)]


def _parse(text: str) -> _Node:
    tokens = (token for token in _tokens(text) if token.type not in _SPACE)
    return _node(text, next(tokens), tokens)


def _node(text: str, opening: _Token, tokens: Iterator[_Token]) -> _Node:
    if opening.type in ("MINUS", "PLUS"):
        return _Node(opening.start, next(tokens).end, [])
    if opening.type not in ("LBRACE", "LBRACKET"):
        return _Node(opening.start, opening.end, [])
    members: list[_Member] = []
    while (token := next(tokens)).type not in ("RBRACE", "RBRACKET"):
        if token.type == "COMMA":
            members[-1] = members[-1]._replace(comma=token.start)
        elif token.type == "EXPONENT":  # a token of its own, after its number
            last = members[-1]
            members[-1] = last._replace(value=last.value._replace(end=token.end))
        elif opening.type == "LBRACKET":
            members.append(_Member(len(members), token.start, _node(text, token, tokens), None))
        else:
            name = text[token.start : token.end]
            key = loads(name) if name[0] in "\"'" else name
            _colon, first = next(tokens), next(tokens)
            members.append(_Member(key, token.start, _node(text, first, tokens), None))
    return _Node(opening.start, token.end, members)
