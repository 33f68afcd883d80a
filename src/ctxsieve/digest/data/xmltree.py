"""Reads XML as the JSON that it stands for, so that it is described by its paths too."""

import re
from collections import Counter
from typing import Any
from xml.etree.ElementTree import Element, ParseError, fromstring

from ctxsieve.digest.data.jsontext import Parsed
from ctxsieve.digest.data.sample import MAX_BYTES, OPENING_BYTES
from ctxsieve.digest.lines import Lines

_NOT_HTML = rb"(?is)\s*+(?=<)(?!.*<(?:!doctype html|html|div|p)\b)"


def read_xml(lines: Lines) -> Parsed | None:
    """None unless it is well-formed and defines no entities, which could expand to any size."""
    data, is_xml = lines.data, re.match(_NOT_HTML, lines.data[:OPENING_BYTES])
    if not is_xml or len(data) > MAX_BYTES or b"<!ENTITY" in data:
        return None
    try:
        root = fromstring(data.decode("utf-8", "replace").strip())
        tags = ((x.tag, Counter(child.tag for child in x)) for x in root.iter() if len(x) > 1)
        repeated = {(parent, tag) for parent, counts in tags for tag in counts if counts[tag] > 1}
        return Parsed("XML, shown as JSON", [(1, {_local(root.tag): _value(root, repeated)})], [])
    except (ParseError, RecursionError):
        return None


def _value(element: Element, repeated: set[tuple[str, str]]) -> Any:
    """An element that is repeated anywhere under its parent's tag is always an array."""
    members: dict[str, Any] = {f"@{_local(name)}": value for name, value in element.items()}
    for child in element:
        if (element.tag, child.tag) in repeated:
            members.setdefault(_local(child.tag), []).append(_value(child, repeated))
        else:
            members[_local(child.tag)] = _value(child, repeated)
    text = " ".join(filter(None, [element.text, *(child.tail for child in element)])).strip()
    return members | {"#text": text} if text and members else members or text


def _local(name: str) -> str:
    return name.rpartition("}")[2]
