"""Takes out what is meant for a terminal: escapes, and the frames of progress displays.

A lone carriage return may redraw a line, but it also ends the rows of some files, and a message
that a progress bar has drawn over still matters. So it ends a line, and a frame is dropped only if
the next one is plainly a later state of it, or the program has erased it.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

_ESCAPE = rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\)|[ -/]*[0-~])?"
_HOLE = rb"\0{32,}"  # A log that is emptied while its writer goes on gets such a hole.
_ERASURE = rb"\r\x1b\[[02]?K|\x1b\[2K\r"
_ALARMING = rb"(?i)error|fail|fatal|warn|panic"
# What changes from one frame to the next: numbers with their units, bars and spinners.
_SIZES_AND_BARS = rb"\d *[kKMGT]?i?B\b|\xe2[\x94-\xa3]."
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha() and byte != ord("\r"))
# A percentage, or a count out of a total. In a cell of a CSV row it is data.
_GAUGE = rb"""(\d(?<![,;\t"\d./]\d)\d{0,14}(?:\.\d{1,9})?)(?: ?%|/\d+(?![\d/]))"""
_FRAMES_PER_RESTART = 10  # A gauge starts again with each file, but a table's column wanders.


def as_lines(text: bytes, *, redraws: bool) -> bytes:
    """Returns `text` with LF line ends and no escapes. Without `redraws`, every frame is kept."""
    if b"\0" in text:
        text = re.sub(_HOLE, lambda hole: b"[%d NUL bytes]" % len(hole[0]), text)
    if b"\r" not in text or not re.search(rb"\r(?!\n)", text):
        return _without_escapes(text.replace(b"\r", b""))  # One byte is replaced much faster.
    text = text.replace(b"\r\n", b"\n")
    if redraws:
        lines = text.split(b"\n")
        text = b"\n".join(_last_frames(line) if b"\r" in line else line for line in lines)
    return _without_escapes(text).replace(b"\r", b"\n")


def _without_escapes(text: bytes) -> bytes:
    return re.sub(_ESCAPE, b"", text) if b"\x1b" in text else text


def _last_frames(line: bytes) -> bytes:
    """Of frames that differ only in their numbers and bars, keeps the last."""
    if b"\x1b" in line:
        line = _without_escapes(b"\r".join(_not_erased(line)))
    frames = [frame for frame in line.split(b"\r") if frame.strip()]
    # A program that starts its frames with a carriage return cannot mean it as a line end.
    is_display = line.startswith(b"\r")
    if len(frames) < 2:
        return b"".join(frames) or line.replace(b"\r", b"")
    joined = re.sub(_SIZES_AND_BARS, b"", b"\r".join(frames))
    shapes = joined.translate(None, _NOT_LETTERS).split(b"\r")
    kept: list[bytes] = []
    for _, group in groupby(zip(shapes, frames, strict=True), key=lambda pair: pair[0]):
        alike = [frame for _, frame in group]
        kept += alike[-1:] if is_display else _finished(alike)
    if len(kept) == len(frames) and not is_display:
        return line
    return b"\r".join([*kept, b""] if line.endswith(b"\r") else kept)


def _not_erased(line: bytes) -> Iterator[bytes]:
    """Leaves out each frame that an escape has erased, unless it tells of an error."""
    *erased, last = re.split(_ERASURE, line)
    for part in erased:
        earlier, _, frame = part.rpartition(b"\r")
        yield from filter(None, (earlier, frame if re.search(_ALARMING, frame) else b""))
    yield last


def _finished(frames: list[bytes]) -> list[bytes]:
    """Keeps the frames where a rising percentage or count ends, or all if they have none."""
    gauges = [float(gauge[1]) for gauge in map(re.compile(_GAUGE).search, frames) if gauge]
    ends = [at for at, (before, after) in enumerate(pairwise(gauges)) if after < before]
    is_progress = len(gauges) == len(frames) and len(set(gauges)) > 1
    if not is_progress or len(ends) * _FRAMES_PER_RESTART > len(frames):
        return frames
    return [frames[at] for at in (*ends, -1)]
