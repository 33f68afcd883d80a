"""The digest of a diff: each file's counts, and as many of its changes as fit."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.sample import OPENING_BYTES, mostly
from ctxsieve.digest.data.sheet import LINE_BYTES, Entry, Group, Shape, Sheet
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, line_range

_PREAMBLE = rb"(?:(?:diff|Only in|Index:|===+).*\n)*+"
_UNIFIED = rb"(?m)^(?:diff --git |--- .*\n\+\+\+ .*\n@@ -)"
_OLDER = _PREAMBLE + rb"(?:[\d,]+[acd][\d,]+\n[<>]|\*\*\* .*\n--- .*\n\*{15})"
_DIFF_LINE = r"[-+ @\\]|$|diff |index |new |Binary |Only in "
_HUNK = re.compile(rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_HEADER = re.compile(rb"index |--- |\+\+\+ |===|Binary |\w+ (?:file )?(?:mode|index|from|to) ")
_STATE = re.compile(rb"new file|deleted file|rename from .*|Binary")
_GENERATED = re.compile(r"(?:[-.]lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$")
_KEPT_LINES = 2000  # A digest never shows more of one file.
_PIECE_LINES = 4


class File:
    def __init__(self, first: int, name: str = "") -> None:
        self.name, self.state = name, ""
        self.first = self.last = first
        self.added = self.removed = 0
        self.body: list[tuple[int, bytes]] = []

    def read_header(self, number: int, line: bytes) -> None:
        self.last = number
        if name := re.match(rb"(?:diff --git .* b/|--- (?:a/)?|\+\+\+ (?:b/)?)([^\t]+)", line):
            self.name = self.name if name[1] == b"/dev/null" else shorten(name[1], LINE_BYTES)
        if state := _STATE.match(line):
            self.state = f" ({shorten(state[0], LINE_BYTES)})"

    def pieces(self) -> Iterator[list[tuple[int, bytes]]]:
        """Its changes, each after the line above it. Removed lines come with their replacement."""
        place: list[tuple[int, bytes]] = []
        rows = (row for row in self.body if not row[1].startswith(b"\\"))
        for is_change, group in groupby(rows, key=lambda row: row[1].startswith((b"+", b"-"))):
            run = list(group)
            if not is_change:
                # A hunk's header is worth its room only if it names the function or section.
                place = [row for row in run if re.match(rb"@@ .* @@ \S", row[1])][-1:]
                place += [row for row in run[-1:] if row[1].startswith(b" ") and row[1].strip()]
                continue
            removed, added = ([row for row in run if row[1][:1] == sign] for sign in (b"-", b"+"))
            for at in range(0, max(len(removed), len(added)), _PIECE_LINES):
                yield place + removed[at : at + _PIECE_LINES] + added[at : at + _PIECE_LINES]
                place = []


def diff(lines: Lines, sample: list[str], *, failed: bool) -> Shape | None:
    opening = lines.data[:OPENING_BYTES]
    if start := re.search(_UNIFIED, opening):
        # A failed test may print a diff too, but not as its first lines.
        is_first = re.fullmatch(_PREAMBLE, opening[: start.start()])
        if (is_first or not failed) and mostly(sample, _DIFF_LINE):
            return partial(_write, lines)
    return (lambda sheet: sheet.quote(lines, 1, lines.total)) if re.match(_OLDER, opening) else None


def _write(lines: Lines, sheet: Sheet) -> None:
    files = _read_files(lines)
    added, removed = sum(x.added for x in files), sum(x.removed for x in files)
    title = f"diff of {counted(len({x.name for x in files}), 'file')}, +{added:,} -{removed:,}"
    sheet.title(f"{title}; … stands for lines left out, such as a change that an earlier file has")
    for first, last in (1, files[0].first - 1), (files[-1].last + 1, lines.total):
        sheet.quote(lines, first, last, keep=sheet.room * 3 // 4)
    owners: dict[tuple[bytes, ...], File] = {}
    sheet.share([_group(file, owners) for file in files], "file")


def _group(file: File, owners: dict[tuple[bytes, ...], File]) -> Group:
    """`owners` has the first file that makes each change."""
    span = line_range((file.first, file.last))
    heading = f"[{file.name}{file.state} +{file.added:,} -{file.removed:,}; {span}]"
    pieces, shown, changed = [], set[int](), 0
    for rows in () if "deleted" in file.state or _GENERATED.search(file.name) else file.pieces():
        change = tuple(line for _, line in rows if line.startswith((b"+", b"-")))
        if owners.setdefault(change, file) is file:
            gap = "\n…" if shown and rows[0][0] - 1 not in shown else ""
            text = "".join("\n" + shorten(line, LINE_BYTES) for _, line in rows)
            pieces.append(Entry(gap + text, [number for number, _ in rows]))
            shown.update(pieces[-1].lines)
            changed += len(change)
    size = file.added + file.removed
    return Group(heading, size, pieces, "\n…", is_whole=changed == size)


def _read_files(lines: Lines) -> list[File]:
    """Inside a hunk, its header's counts tell a removed `-- x` from the next file's `--- x`."""
    files: list[File] = []
    file, old, new, in_header = File(0), 0, 0, False
    for number, line in enumerate(lines, 1):
        sign = line[:1]
        if (old > 0 or new > 0) and sign in (b"+", b"-", b" ", b""):
            file.added += sign == b"+"
            file.removed += sign == b"-"
            old, new = old - (sign != b"+"), new - (sign != b"-")
        elif hunk := _HUNK.match(line):
            old, new, in_header = int(hunk[1] or 1), int(hunk[2] or 1), False
        elif sign != b"\\":
            opens = line.startswith((b"diff ", b"Index: ", b"Only in "))
            if opens or (line.startswith(b"--- ") and not in_header):
                files.append(file := File(number, shorten(line, LINE_BYTES)))
                old, new, in_header = 0, 0, not line.startswith(b"Only in ")
            if in_header and (opens or _HEADER.match(line)):
                file.read_header(number, line)
            continue
        file.last = number
        if len(file.body) < _KEPT_LINES:
            file.body.append((number, line))
    return files
