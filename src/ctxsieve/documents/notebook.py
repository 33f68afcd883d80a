"""Jupyter notebooks: each cell under its number, with what it printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ctxsieve.documents import html, markup
from ctxsieve.documents.conversion import Saved
from ctxsieve.text import plain
from ctxsieve.text.encoding import Decoded, decode

_FENCE_OR_HEADING = re.compile(r"(?ms)^(```|~~~).*?(?:^\1|\Z)|^(?P<heading>#{1,5} )")
_INLINE_DATA = re.compile(r"data:[\w/+.;=-]{1,80};base64,(?:[\w+/=%]|\r?\n(?=[\w+/=]{40})){64,}+")


def convert(saved: Saved) -> Decoded:
    source, encoding = decode(saved.data, declared=saved.charset)
    notebook = json.loads(source)
    language = notebook.get("metadata", {}).get("language_info", {}).get("name", "")
    sheets = notebook.get("worksheets", [notebook])  # Format 3 keeps its cells in worksheets.
    parts = []
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        if blocks := [block for block in _blocks(cell, language) if block.strip()]:
            parts += [f"# Cell {number}", *blocks]
    text = _INLINE_DATA.sub(markup.gap("picture"), "\n\n".join(parts))
    return Decoded(markup.with_gaps_named(f"{text}\n"), encoding)


def _blocks(cell: Any, language: str) -> Iterator[str]:
    source = "".join(cell.get("source") or cell.get("input", ""))
    if cell["cell_type"] in ("markdown", "heading"):
        yield _below_cell(source)
    elif source.strip():
        yield markup.fenced(source, language if cell["cell_type"] == "code" else "")
    yield from map(_output, cell.get("outputs", ()))


def _output(output: Any) -> str:
    data = {kind.rpartition("/")[2]: value for kind, value in output.get("data", output).items()}
    text, page = "".join(data.get("plain") or data.get("text", "")), "".join(data.get("html", ""))
    # The plain form of a table leaves columns out, and that of a display is only its class.
    is_placeholder = not text or text.startswith("<")
    if "markdown" in data or (is_placeholder and "latex" in data):
        return _below_cell("".join(data.get("markdown") or data.get("latex", "")))
    if "<table" in page or (is_placeholder and page):
        return _below_cell(html.to_markdown(page))
    if is_placeholder and "json" in data:
        return markup.fenced(json.dumps(data["json"], ensure_ascii=False), "json")
    if is_placeholder and data.keys() & {"png", "jpeg", "gif", "svg+xml"}:
        return markup.gap("picture")
    if "traceback" in data:
        text = "\n".join(data["traceback"]) or f"{data['ename']}: {data['evalue']}"
    text = plain.from_string(text, output=True).decode()
    return markup.fenced(text, "output") if text.strip() else ""


def _below_cell(markdown: str) -> str:
    """Headings go one level down, so that the cell's number stays in a passage's title."""
    return _FENCE_OR_HEADING.sub(
        lambda found: f"#{found[0]}" if found["heading"] else found[0], markdown.strip("\n")
    )
