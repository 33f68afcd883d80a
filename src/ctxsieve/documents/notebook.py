"""Jupyter notebooks: each cell under its number, with what it printed."""

import re
from collections.abc import Iterator
from typing import Any

import nbformat
import nbformat.reader

from ctxsieve.documents import html, markup
from ctxsieve.documents.forms import Markdown, Saved
from ctxsieve.text import plain

_FENCE_OR_HEADING = re.compile(r"(?ms)^(```|~~~).*?(?:^\1|\Z)|^(?P<heading>#{1,5} )")


def convert(saved: Saved) -> Markdown:
    # Unlike `nbformat.reads`, this does not validate: Jupyter opens invalid notebooks too.
    read: Any = nbformat.reader.reads
    upgrade: Any = nbformat.convert
    source, encoding = saved.decoded()
    notebook = upgrade(read(source), 4)
    language = notebook.metadata.get("language_info", {}).get("name", "")
    parts = []
    for number, cell in enumerate(notebook.cells, 1):
        if blocks := [block for block in _blocks(cell, language) if block.strip()]:
            parts += [f"# Cell {number}", *blocks]
    return Markdown("\n\n".join(parts) + "\n", encoding)


def _blocks(cell: Any, language: str) -> Iterator[str]:
    source = cell.get("source", "")
    if cell.cell_type == "markdown":
        yield _below_cell(source)
    elif source.strip():
        yield markup.fenced(source, language if cell.cell_type == "code" else "")
    for output in cell.get("outputs", ()):
        yield _output(output)


def _output(output: Any) -> str:
    data = output.get("data", {})
    text = output.get("text") or data.get("text/plain", "")
    # The plain form of a table leaves columns out, and that of a display is only its class.
    if "text/markdown" in data:
        return _below_cell(data["text/markdown"])
    if "<table" in data.get("text/html", "") or ("text/html" in data and text[:1] in "<"):
        return _below_cell(html.to_markdown(data["text/html"]))
    if output.output_type == "error":
        text = "\n".join(output.traceback) or f"{output.ename}: {output.evalue}"
    text = plain.from_string(text, output=True).decode()
    return markup.fenced(text, "output") if text.strip() else ""


def _below_cell(markdown: str) -> str:
    """Headings go one level down, so that the cell's number stays in a passage's title."""
    return _FENCE_OR_HEADING.sub(
        lambda found: "#" * bool(found["heading"]) + found[0], markdown.strip("\n")
    )
