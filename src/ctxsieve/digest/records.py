"""The shape, counts and unusual records of JSON and JSON Lines."""

from itertools import islice
from typing import Any

from ctxsieve.digest.blocks import blocks
from ctxsieve.digest.columns import BATCH_BYTES, SAMPLE, UNUSUAL, clip, fade, marks, shape_note
from ctxsieve.digest.fields import MEMBERS, Fields, Path, record_path
from ctxsieve.digest.jsontext import DECODER, pieces, shorten
from ctxsieve.digest.structure import TITLE, Form, Note, Structure

_RECORDS = 40  # more than any usual budget shows
_WIDTH, _FAILURE_WIDTH = 120, 300
_FAINT = 0.25


def of_json(text: bytes, start: int, end: int) -> Structure | None:
    fields = Fields()
    try:
        for path, value in pieces(text, start, end):
            fields.add(path, [value])
    except (ValueError, RecursionError):
        return None
    notes = [Note(TITLE, "[JSON, by path]"), *_shape(fields)]
    shown: set[str] = set()
    oddities = sorted(fields.oddities(), key=lambda pair: -pair[1].worth)
    for path, (worth, record, value) in oddities[:_RECORDS]:
        short = _record(record, path, value, _WIDTH)
        if short not in shown and (faded := fade(worth, len(shown))) >= _FAINT:
            shown.add(short)
            short = _record(record, path, value, _FAILURE_WIDTH) if worth > UNUSUAL else short
            notes.append(Note(faded, f"[unusual {clip(''.join(path), 100)}] {short}"))
    for rank, (path, record) in enumerate(islice(fields.samples(), _RECORDS), 1):
        short = _record(record, path, None, _WIDTH)
        notes.append(Note(SAMPLE / rank, f"[first of {clip(''.join(path), 100)}] {short}"))
    return Structure(Form.JSON, notes, {}, text.count(b"\n", 0, start) + 1)


def of_json_lines(text: bytes, end: int) -> Structure | None:
    fields, number, count = Fields(), 1, 0
    for _, block in blocks(text, end, BATCH_BYTES):
        lines = block.decode("utf-8", "replace").split("\n")
        parsed = {at: value for at, line in enumerate(lines, number) if (value := _object(line))}
        fields.add((), list(parsed.values()), list(parsed))
        number, count = number + len(lines), count + len(parsed)
    if count * 2 < number:
        return None
    notes = [Note(TITLE, f"[JSON Lines: {count:,} records]"), *_shape(fields)]
    return Structure(Form.ROWS, notes, marks(oddity for _, oddity in fields.oddities()))


def _object(line: str) -> Any:
    try:
        return DECODER.raw_decode(line)[0] if line.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _shape(fields: Fields) -> list[Note]:
    return [shape_note(at, line, len(path)) for at, (path, line) in enumerate(fields.describe())]


def _record(record: Any, path: Path, value: str | None, width: int) -> str:
    outer = record_path(path)
    # A member of a collection is kept with its key.
    inner = path[len(outer) - (outer[-1:] == (MEMBERS,)) :]
    return shorten(record, inner, value, width)
