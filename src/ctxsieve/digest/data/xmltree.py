"""Reads XML as the JSON that it stands for, so that it is described by its paths too."""

from collections import Counter
from typing import Any
from xml.etree import ElementTree

from ctxsieve.digest.data.sample import MAX_BYTES

_TEXT = "text"


def as_json(data: bytes) -> dict[str, Any] | None:
    """None unless it is well-formed and defines no entities, which could expand to any size."""
    if len(data) > MAX_BYTES or b"<!ENTITY" in data:
        return None
    try:
        # The text is UTF-8 by now, whatever its declaration says.
        root = ElementTree.fromstring(data.decode("utf-8", "replace").strip())
        repeated = {
            (parent.tag, tag)
            for parent in root.iter()
            if len(parent) > 1
            for tag, count in Counter(child.tag for child in parent).items()
            if count > 1
        }
        return {_local(root.tag): _value(root, repeated)}
    except (ElementTree.ParseError, RecursionError):
        return None


def _value(element: ElementTree.Element, repeated: set[tuple[str, str]]) -> Any:
    """An element that is repeated anywhere under its parent's tag is always an array."""
    members: dict[str, Any] = {_local(name): value for name, value in element.items()}
    attributes = set(members)
    for child in element:
        name = _local(child.tag)
        name = f"<{name}>" if name in attributes else name
        if (element.tag, child.tag) in repeated:
            members.setdefault(name, []).append(_value(child, repeated))
        else:
            members[name] = _value(child, repeated)
    text = " ".join(filter(None, [element.text, *(child.tail for child in element)])).strip()
    if text and members:
        members[f"<{_TEXT}>" if _TEXT in members else _TEXT] = text
    return members or text


def _local(name: str) -> str:
    return name.rpartition("}")[2]
