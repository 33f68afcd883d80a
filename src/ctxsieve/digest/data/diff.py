"""The digest of a unified diff: each file's counts, and as many of its changes as fit."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Sheet, fair_share
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, line_range

_HUNK = re.compile(rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_NAMED_HUNK = re.compile(rb"@@ .* @@ \S")
_HEADER = re.compile(rb"index |--- |\+\+\+ |===|Binary |\w+ (?:file )?(?:mode|index|from|to) ")
_STATES = {
    b"new file": "new",
    b"deleted file": "deleted",
    b"rename to": "renamed",
    b"Binary": "binary",
}
_GENERATED = re.compile(r"(?:[-.]lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$")
# Changes to imports, comments and blank lines are shown last.
_MINOR = re.compile(rb"[^-+]|.\s*(?:$|//|/?\*|# |(?:import|from|use) )")
_KEPT_LINES = 2000  # of a file, which is more than a digest shows
_PIECE_LINES = 4
_NAMES_SHARE = 0.6

Piece = list[tuple[int, bytes]]
"""Lines of a diff with their numbers."""


class File:
    def __init__(self, first: int, name: str = "") -> None:
        self.name, self.state = name, ""
        self.first = self.last = first
        self.added = self.removed = 0
        self.body: Piece = []
        """The first lines of its hunks."""

    @property
    def heading(self) -> str:
        state = f" ({self.state})" if self.state else ""
        counts = f" +{self.added:,} -{self.removed:,}" if self.added or self.removed else ""
        return f"[{self.name}{state}{counts}; {line_range((self.first, self.last))}]"

    def pieces(self) -> Iterator[Piece]:
        """Its changes, each after the line above it. Removed lines come with their replacement."""
        place: Piece = []
        rows = (row for row in self.body if not row[1].startswith(b"\\"))
        for is_change, group in groupby(rows, key=lambda row: row[1].startswith((b"+", b"-"))):
            run = list(group)
            if not is_change:
                # A hunk's header is worth its room only if it names the function or section.
                place = [row for row in run if _NAMED_HUNK.match(row[1])][-1:]
                place += [row for row in run[-1:] if row[1].startswith(b" ") and row[1].strip()]
                continue
            removed, added = ([row for row in run if row[1][:1] == sign] for sign in (b"-", b"+"))
            for at in range(0, max(len(removed), len(added)), _PIECE_LINES):
                yield place + removed[at : at + _PIECE_LINES] + added[at : at + _PIECE_LINES]
                place = []

    def changes(self, pieces: list[Piece], room: int) -> Entry:
        """The first of these pieces within `room`, and a count of its other changed lines."""
        rows: dict[int, str] = {}
        for piece in pieces:
            texts = {number: shorten(line, LINE_BYTES) for number, line in piece}
            room -= sum(Entry(text).cost for text in texts.values())
            room -= 0 if min(texts) - 1 in rows else Entry("…").cost
            if room < 0:
                break
            rows |= texts
        shown = []
        for above, number in pairwise([0, *sorted(rows)]):
            if 0 < above < number - 1 and "@" not in (rows[above][0], rows[number][0]):
                shown.append("…")
            shown.append(rows[number])
        rest = self.added + self.removed - sum(row.startswith(("+", "-")) for row in shown)
        if shown and rest:
            shown.append(f"[… {rest:,} more changed]")
        return Entry("\n".join([self.heading, *shown]), list(rows))


class Diff:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, sheet: Sheet) -> None:
        files = _read_files(self._lines)
        added, removed = sum(x.added for x in files), sum(x.removed for x in files)
        title = f"diff of {counted(len({x.name for x in files}), 'file')}, +{added:,} -{removed:,}"
        sheet.title(f"{title}; unchanged lines and repeated changes are left out")
        sheet.quote(self._lines, 1, files[0].first - 1, keep=sheet.room * 3 // 4)
        ending = Sheet(sheet.room // 4)
        ending.quote(self._lines, files[-1].last + 1, self._lines.total)
        _write_files(sheet, files, sheet.room - ending.entry().cost - NOTE_BYTES)
        if ending.entry().text:
            sheet.extend([ending.entry()])


def _write_files(sheet: Sheet, files: list[File], room: int) -> None:
    """Names the largest files, and shares what room is left among their changes."""
    by_size = sorted(files, key=lambda file: -file.added - file.removed)
    count = Sheet(int(room * _NAMES_SHARE)).extend(Entry(file.heading) for file in by_size)
    named = sorted(by_size[:count], key=lambda file: file.first)
    entries = {file.first: Entry(file.heading) for file in named}
    room -= sum(entry.cost for entry in entries.values())
    wanted = [x for x in named if x.state != "deleted" and not _GENERATED.search(x.name)]
    pieces = _distinct_pieces(wanted)
    needs = {x.first: x.changes(pieces[x.first], room).cost - entries[x.first].cost for x in wanted}
    for done, file in enumerate(sorted(wanted, key=lambda file: needs[file.first])):
        share = fair_share(sorted(needs.values())[done:], room)
        share = room if share >= needs[file.first] else share - NOTE_BYTES // 2
        entry = file.changes(pieces[file.first], share)
        room -= entry.cost - entries[file.first].cost
        entries[file.first] = entry
    written = sheet.extend(entries.values(), keep=NOTE_BYTES // 2)
    if written < len(files):
        sheet.add(f"[and {counted(len(files) - written, 'more file')}]")


def _distinct_pieces(files: list[File]) -> dict[int, list[Piece]]:
    """Each file's pieces by its first line, without the changes that an earlier file makes too."""
    owners: dict[tuple[bytes, ...], int] = {}
    pieces: dict[int, list[Piece]] = {file.first: [] for file in files}
    for file in files:
        for piece in file.pieces():
            change = tuple(line for _, line in piece if line.startswith((b"+", b"-")))
            if owners.setdefault(change, file.first) == file.first:
                pieces[file.first].append(piece)
        pieces[file.first].sort(key=lambda piece: all(_MINOR.match(line) for _, line in piece))
    return pieces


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
                _read_header(file, number, line)
            continue
        file.last = number
        if len(file.body) < _KEPT_LINES:
            file.body.append((number, line))
    return files


def _read_header(file: File, number: int, line: bytes) -> None:
    file.last = number
    if line.startswith((b"diff --git ", b"--- ", b"+++ ")) and b"/dev/null" not in line:
        name = line.rpartition(b" b/")[2] if line.startswith(b"diff") else line[4:].split(b"\t")[0]
        file.name = shorten(re.sub(rb"^[ab]/", b"", name), LINE_BYTES)
    file.state = next((v for k, v in _STATES.items() if line.startswith(k)), file.state)
