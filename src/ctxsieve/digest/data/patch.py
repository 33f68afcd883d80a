"""The digest of a diff: what changed in each file, without most of the unchanged lines."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.data.excerpts import quote_ends, text_of
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, line_range

Piece = list[tuple[int, str]]
"""Lines as they are shown, with their numbers."""

_SIGNS = (b"+", b"-")
_OPENINGS = (b"diff ", b"Index: ", b"--- ")  # the last may also follow one of the others
_HUNK = rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"
_GENERATED = r"(?:[-.]lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$"
_PERIPHERY = (r"(?i)(?:^|[/_.-])(?:tests?|specs?)[/_.-]", r"^\.|^docs?/|\.(?:md|rst|txt)$")
_FATES = {
    b"new file": "new",
    b"deleted file": "deleted",
    b"rename to": "renamed",
    b"Binary": "binary",
}
_KEPT_LINES = 2000  # of a file: more than a page holds
_KEPT_FILES = 300
_FEW_FILES = 30
_MESSAGE_SHARE = 0.25
_NAMES_SHARE = 0.6
_PIECE_BYTES = 500
_FOOTER_BYTES = 60


class Change:
    """What a diff does to one file."""

    def __init__(self, first: int, name: str = "") -> None:
        self.name, self.fate = name, ""
        self.first = self.last = first
        self.added = self.removed = 0
        self.body: list[tuple[int, bytes]] = []
        """The first lines of its hunks, with their numbers."""

    def heading(self, shown: int = 0, *, with_place: bool = True) -> str:
        """`shown` counts the changed lines that follow."""
        text = self.name + f" ({self.fate})" * bool(self.fate)
        if changed := self.added + self.removed:
            text += f" +{self.added:,} -{self.removed:,}"
        if shown < changed and with_place:
            part = f"{shown:,} of {changed:,} shown; all in " * bool(shown)
            text += f" [{part}{line_range((self.first, self.last))}]"
        return text

    def pieces(self, *, in_full: bool) -> Iterator[Piece]:
        """Its rows, cut only after a run of changes unless that is very long."""
        piece: Piece = []
        filled = 0
        for (number, line), (_, following) in pairwise([*self.body, (0, b"")]):
            is_change, precedes_change = line.startswith(_SIGNS), following.startswith(_SIGNS)
            # What places a change: a hunk's header that names a section, and the line above.
            is_header = line.startswith(b"@@")
            places = not line.endswith(b"@@") if is_header else precedes_change and line.strip()
            if in_full or is_change or places:
                piece.append((number, shorten(line, WIDTH)))
                filled += min(len(line), WIDTH)
            ends_piece = is_change and (filled > _PIECE_BYTES or not precedes_change)
            if ends_piece or number == self.last:
                yield piece
                piece, filled = [], 0


class Patch:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        changes = self._changes
        added, removed = sum(x.added for x in changes), sum(x.removed for x in changes)
        files = counted(len({change.name for change in changes}), "file")
        title = f"diff of {files}, +{added:,} -{removed:,} lines"
        page.put((0,), f"[{title}. Few unchanged lines are shown; line numbers are the diff's own]")
        if wish.essentials or not changes:
            return
        for span in (changes[-1].last + 1, self._lines.total), (1, changes[0].first - 1):
            with page.within(_MESSAGE_SHARE):
                quote_ends(page, *span, WIDTH)
        with page.holding_back(_FOOTER_BYTES), page.within(_NAMES_SHARE):
            are_few = len(changes) <= _FEW_FILES
            by_size = sorted(changes[:_KEPT_FILES], key=lambda x: -x.added - x.removed)
            named = [x for x in by_size if page.put((x.first,), x.heading(with_place=are_few))]
        if rest := len(changes) - len(named):
            page.put((self._lines.total + 1,), f"[and {counted(rest, 'more file')}]")
        named.sort(
            key=lambda change: (_remoteness(change.name), change.fate == "new", change.first)
        )
        wanted = [x for x in named if x.fate != "deleted" and not re.search(_GENERATED, x.name)]
        _write_changes(page, wanted)
        _write_changes(page, [change for change in named if change not in wanted])

    @cached_property
    def _changes(self) -> list[Change]:
        """Inside a hunk, its header's counts tell a removed `-- x` from the next file's `--- x`."""
        changes: list[Change] = []
        change, old, new, has_hunks = Change(0), 0, 0, True
        for number, line in enumerate(self._lines, 1):
            sign = line[:1]
            if (old > 0 or new > 0) and sign in (b"+", b"-", b" ", b""):
                change.added += sign == b"+"
                change.removed += sign == b"-"
                old, new = old - (sign != b"+"), new - (sign != b"-")
            elif hunk := sign == b"@" and re.match(_HUNK, line):
                old, new, has_hunks = int(hunk[1] or 1), int(hunk[2] or 1), True
            elif line.startswith(b"Only in "):
                changes.append(change := Change(number, text_of(self._lines, number)))
                has_hunks = True
                continue
            elif sign != b"\\":
                if line.startswith(_OPENINGS if has_hunks else _OPENINGS[:-1]):
                    changes.append(change := Change(number))
                    old, new, has_hunks = 0, 0, False
                if not has_hunks:
                    _read_header(change, number, line)
                continue
            change.last = number
            if len(change.body) < _KEPT_LINES and len(changes) <= _KEPT_FILES:
                change.body.append((number, line))
        return changes


def _remoteness(name: str) -> int:
    """How far a file is from the program itself. A reviewer starts with the nearest."""
    return sum(rank for rank, pattern in enumerate(_PERIPHERY, 1) if re.search(pattern, name))


def _read_header(change: Change, number: int, line: bytes) -> None:
    if line.startswith((b"diff ", b"--- ", b"+++ ")) and b"/dev/null" not in line:
        name = line.rpartition(b" b/")[2] if line.startswith(b"diff ") else line[4:].split(b"\t")[0]
        change.name = brief(re.sub(rb"^[ab]/", b"", name).decode("utf-8", "replace"), WIDTH)
    change.fate = next((v for k, v in _FATES.items() if line.startswith(k)), change.fate)
    if re.match(rb"diff |index |--- |\+\+\+ |Binary |\w+ (?:file )?(?:mode|index|from|to) ", line):
        change.last = number


def _write_changes(page: Page, changes: list[Change]) -> None:
    """Each file shows a change before any shows a second."""
    in_full = sum(len(line) + 1 for change in changes for _, line in change.body) <= page.room
    pending = {change: (change.pieces(in_full=in_full), Piece()) for change in changes}
    while pending:
        for change, (pieces, rows) in list(pending.items()):
            rows += (piece := next(pieces, None)) or []
            shown = sum(text.startswith(("+", "-")) for _, text in rows)
            text = "\n".join([change.heading(shown), *(text for _, text in rows)])
            if piece is None or not page.put((change.first,), text, [(n, n) for n, _ in rows]):
                del pending[change]
