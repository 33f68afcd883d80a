"""The digest of a diff: what changed in each file, without most of the unchanged lines."""

import re
from functools import cached_property

from ctxsieve.digest.data.change import Change, Choice, Rows, changed
from ctxsieve.digest.data.excerpts import quote_ends, text_of
from ctxsieve.digest.data.markers import Markers
from ctxsieve.digest.data.paths import remoteness
from ctxsieve.digest.data.values import brief
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, line_range

_OPENINGS = (b"diff ", b"Index: ", b"--- ")  # the last may also follow one of the others
_HUNK = rb"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"
_GENERATED = r"(?:[-.]lock(?:\.json|\.yaml)?|\.sum|\.min\.\w+|\.map|\.snap|\.svg)$"
_FATES = {
    b"new file": "new",
    b"deleted file": "deleted",
    b"rename to": "renamed",
    b"Binary": "binary",
}
_KEPT_LINES = 4000  # of a file
_LARGE = 8  # times the page; of such a diff, the definitions tell more than its start
_KEPT_FILES = 300
_PLACES, _PLACE_BYTES = 10, 32  # room is kept to say where the rest of so many files is
_MESSAGE_SHARE = 0.25
_NAMES_SHARE = 0.6
_FOOTER_BYTES = 60


class Patch:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, page: Page, wish: Wish) -> None:
        changes, markers = self._changes, Markers(page)
        added, removed = sum(x.added for x in changes), sum(x.removed for x in changes)
        files = counted(len({change.name for change in changes}), "file")
        title = f"diff of {files}, +{added:,} -{removed:,} lines"
        markers.put((0,), f"[{title}. Few unchanged lines are shown; … stands for changed ones]")
        if wish.essentials or not changes:
            return
        for span in (changes[-1].last + 1, self._lines.total), (1, changes[0].first - 1):
            with page.within(_MESSAGE_SHARE):
                quote_ends(page, *span, WIDTH)
        self.write_files(page, markers)

    def write_files(self, page: Page, markers: Markers) -> None:
        """Each file stands at the number of its first line."""
        by_size = sorted(self._changes, key=lambda x: -x.added - x.removed)[:_KEPT_FILES]
        with page.holding_back(_FOOTER_BYTES), page.within(_NAMES_SHARE):
            named = [x for x in by_size if page.put((x.first,), x.heading())]
        if rest := len(self._changes) - len(named):
            markers.put((self._lines.total + 1,), f"[and {counted(rest, 'more file')}]")
        named.sort(key=lambda change: (remoteness(change.name), change.fate == "new", change.first))
        wanted = [x for x in named if x.fate != "deleted" and not re.search(_GENERATED, x.name)]
        shown: dict[Change, Rows] = {change: {} for change in named}
        with page.holding_back(min(len(named), _PLACES) * _PLACE_BYTES):
            if _size(wanted) > _LARGE * page.room:
                with page.within(_NAMES_SHARE):
                    own = [change for change in wanted if not remoteness(change.name)]
                    _write_changes(page, own, shown, Choice.DEFINITIONS)
            _write_changes(page, wanted, shown, Choice.CODE)
            _write_changes(page, wanted, shown, Choice.ALL)
            _write_changes(page, [x for x in named if x not in wanted], shown, Choice.ALL)
        for change, rows in shown.items():
            if len(changed(rows)) < change.added + change.removed:
                marker = f"[{line_range((change.first, change.last))} of the diff]"
                heading, text = f"{change.heading()} ", change.text(rows)
                markers.put((change.first,), marker, before=heading, after=text, shows=_spans(rows))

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


def _read_header(change: Change, number: int, line: bytes) -> None:
    if line.startswith((b"diff ", b"--- ", b"+++ ")) and b"/dev/null" not in line:
        name = line.rpartition(b" b/")[2] if line.startswith(b"diff ") else line[4:].split(b"\t")[0]
        change.name = brief(re.sub(rb"^[ab]/", b"", name).decode("utf-8", "replace"), WIDTH)
    change.fate = next((v for k, v in _FATES.items() if line.startswith(k)), change.fate)
    if re.match(rb"diff |index |--- |\+\+\+ |Binary |\w+ (?:file )?(?:mode|index|from|to) ", line):
        change.last = number


def _write_changes(
    page: Page, changes: list[Change], shown: dict[Change, Rows], choice: Choice
) -> None:
    """Each file shows a change before any shows a second.

    Unless all are chosen, a change that another file shows is passed over.
    """
    fit = _size(changes) <= page.room
    pending = {x: iter([x.whole()]) if fit else x.pieces(choice) for x in changes}
    owners: dict[tuple[str, ...], Change] = {}
    while pending and page.room > _PLACE_BYTES:
        for change, pieces in list(pending.items()):
            if (piece := next(pieces, None)) is None:
                del pending[change]
                continue
            is_repeat = owners.setdefault(changed(piece), change) is not change
            is_shown = piece.keys() <= shown[change].keys()
            if is_shown or (choice < Choice.ALL and is_repeat and not fit):
                continue
            rows = shown[change] | piece
            if page.put((change.first,), change.heading() + change.text(rows), _spans(rows)):
                shown[change] = rows
            else:
                del pending[change]


def _size(changes: list[Change]) -> int:
    return sum(len(line) + 1 for change in changes for _, line in change.body)


def _spans(rows: Rows) -> list[Span]:
    return [(number, number) for number in rows]
