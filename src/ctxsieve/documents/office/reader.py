"""A program that reads an office document with anydoc, and prints its blocks as HTML.

anydoc's own Markdown leaves merged cells blank and escapes identifiers, so we take its document
model. `to_document` is native code without any means of reaching anydoc's hosted OCR.
"""

import itertools
import json
import sys
from html import escape

import anydoc

# Bold and italics are left out, because their marks inside a word would hide it from a search.
_STYLE_TAGS = {"code": "code", "strike": "s"}
_LIST_TYPES = {"lower_alpha": "a", "upper_alpha": "A", "lower_roman": "i", "upper_roman": "I"}


def _document(data: bytes) -> list[str]:
    document = anydoc.to_document(data)
    notes = (f"<p>[^{escape(note.id)}]: {_content(note.blocks)}</p>" for note in document.notes)
    return [*map(_block, document.blocks), *notes]


def _block(block: anydoc.Block) -> str:
    if table := block.table:
        header_rows = table.header_rows
        rows = (_row(row, "th" if n < header_rows else "td") for n, row in enumerate(table.grid))
        return f"<table>{''.join(rows)}</table>"
    if listed := block.list:
        return _list(listed)
    match block.kind:
        case "heading":
            return f"<h{block.level}>{_inlines(block.content)}</h{block.level}>"
        case "block_quote":
            return f"<blockquote>{_content(block.blocks or [])}</blockquote>"
        case "code_block":
            return f"<pre>{escape(block.text or '')}</pre>"
        case "math":
            return f"<p>$${escape(block.text or '')}$$</p>"
    return f"<p>{_inlines(block.content)}</p>"


def _content(blocks: list[anydoc.Block]) -> str:
    """A lone paragraph needs no tags, which keeps lists tight and large tables quick."""
    if len(blocks) == 1 and blocks[0].kind == "paragraph":
        return _inlines(blocks[0].content)
    return "".join(map(_block, blocks))


def _row(slots: list[anydoc.CellSlot], tag: str) -> str:
    cells = (
        f"<{tag} colspan={cell.col_span} rowspan={cell.row_span}>{_content(cell.blocks)}</{tag}>"
        for slot in slots
        if (cell := slot.cell)
    )
    return f"<tr>{''.join(cells)}</tr>"


def _list(listed: anydoc.List) -> str:
    items = [(escape(item.marker_label or ""), _content(item.blocks)) for item in listed.items]
    html = "".join(f"<li>{label} {content.removeprefix('<p>')}</li>" for label, content in items)
    if listed.marker == "bullet" or any(label for label, _ in items):
        return f"<ul>{html}</ul>"
    return f"<ol start={listed.start} type={_LIST_TYPES.get(listed.marker, 1)}>{html}</ol>"


def _inlines(inlines: list[anydoc.Inline] | None) -> str:
    parts = []
    for tags, group in itertools.groupby(inlines or [], _style_tags):
        html = "".join(map(_inline, group))
        for tag in tags:
            html = f"<{tag}>{html}</{tag}>"
        parts.append(html)
    return "".join(parts)


def _style_tags(inline: anydoc.Inline) -> list[str]:
    style = inline.style
    return [tag for name, tag in _STYLE_TAGS.items() if style and getattr(style, name)]


def _inline(inline: anydoc.Inline) -> str:
    match inline.kind:
        case "link" if inline.target and inline.target.kind != "anchor":
            return f'<a href="{escape(inline.target.value)}">{_inlines(inline.content)}</a>'
        case "link":
            return _inlines(inline.content)
        case "image":
            return f"[not converted: picture or object] {escape(inline.alt or '')}"
        case "note_ref":
            return f"[^{escape(inline.note_id or '')}]"
        case "line_break":
            return "<br>"
        case "math":
            return f"${escape(inline.text or '')}$"
        case "checkbox":
            return "[x] " if inline.checked else "[ ] "
    return escape(inline.text or "")


if __name__ == "__main__":
    try:
        print(json.dumps(_document(sys.stdin.buffer.read())))
    except anydoc.ConvertError as error:
        print(json.dumps("encrypted" if isinstance(error, anydoc.EncryptedError) else str(error)))
