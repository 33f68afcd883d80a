"""Digests of what `grep` and `find` print: each file or folder, its count and its first lines."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from ctxsieve.digest.data.sheet import LINE_BYTES, NOTE_BYTES, Entry, Sheet, brief, fair_share
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted, listing, times

# A line of context reads `a.py-12-text`, and is no match even if its text holds a colon.
_MATCH_FORMS = (
    re.compile(rb"((?:(?!-\d+-)[^:])++|[^:\s]++):(\d++:.*)"),
    re.compile(rb"([^\s:]++):(.*)"),
)
_EXTENSION = re.compile(rb"(?m)\.(?<=[^/\n]\.)[A-Za-z]\w{0,9}$")
_MAX_DEPTH = 6
_KEPT_LINES = 100
_MATCH_BYTES, _EXTENSIONS_BYTES = 160, 150
_NAMES_SHARE = 0.5


class Groups:
    """Lines by the file or folder that they name. All are counted, and the first few kept."""

    def __init__(self, lines: Lines, form: re.Pattern[bytes]) -> None:
        self.counts: Counter[bytes] = Counter()
        self._kept: dict[bytes, list[tuple[int, bytes]]] = defaultdict(list)
        for number, match in enumerate(map(form.match, lines), 1):
            if match:
                self.counts[match[1]] += 1
                if self.counts[match[1]] <= _KEPT_LINES:
                    self._kept[match[1]].append((number, match[2][:LINE_BYTES]))
        self._shared = _shared_folder(self.counts)

    def write(self, sheet: Sheet, noun: str, joint: str) -> None:
        """Names the largest groups, and shares the rest of the room among their lines."""
        if self._shared:
            sheet.add(f"[all under {_text(self._shared, LINE_BYTES)}]")
        ranked = [name for name, _ in self.counts.most_common(sheet.room)]
        count = Sheet(int(sheet.room * _NAMES_SHARE)).extend(self._entry(x, 0, "") for x in ranked)
        names = sorted(ranked[:count], key=lambda name: self._kept[name][0])
        needs = [self._entry(name, sheet.room, joint).cost for name in names]
        for place, name in enumerate(names):
            bare = sum(self._entry(later, 0, joint).cost for later in names[place + 1 :])
            room = sheet.room - NOTE_BYTES
            share = min(fair_share(needs[place:], room), room - bare)
            sheet.extend([self._entry(name, share, joint)])
        if rest := len(self.counts) - count:
            lines = self.counts.total() - sum(self.counts[name] for name in names)
            sheet.add(f"[and {counted(lines, 'line')} in {counted(rest, f'more {noun}')}]")

    def _entry(self, name: bytes, room: int, joint: str) -> Entry:
        label = _text(name.removeprefix(self._shared) or b"./", LINE_BYTES)
        entry = Entry(f"{label} ×{self.counts[name]:,}")
        for number, rest in self._kept[name]:
            longer = Entry(entry.text + joint + _text(rest, _MATCH_BYTES), [*entry.lines, number])
            if longer.cost > room:
                break
            entry = longer
        return entry


class Matches:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, sheet: Sheet) -> None:
        groups = Groups(self._lines, _MATCH_FORMS[0])
        if not groups.counts:
            groups = Groups(self._lines, _MATCH_FORMS[1])
        matches, files = groups.counts.total(), len(groups.counts)
        title = f"{counted(matches, 'matching line')} in {counted(files, 'file')}"
        if others := self._lines.total - matches:
            title += f", and {counted(others, 'other line')}"
        sheet.add(f"[{title}; the first of each file]")
        groups.write(sheet, "file", "\n  ")


class Paths:
    def __init__(self, lines: Lines) -> None:
        self._lines = lines

    def write(self, sheet: Sheet) -> None:
        # Folders are cut at the first depth where none of them holds most of the paths.
        shared = _shared_folder([line for line in self._lines if line]).count(b"/")
        for depth in range(shared + 1, shared + _MAX_DEPTH):
            groups = Groups(self._lines, re.compile(rb"((?:[^/]*+/(?=.)){0,%d})(.+)" % depth))
            if 2 * max(groups.counts.values()) < self._lines.total:
                break
        sheet.add(f"[{counted(groups.counts.total(), 'path')} by folder; the first of each]")
        if extensions := Counter(map(bytes.decode, _EXTENSION.findall(self._lines.data))):
            sheet.add(f"[{listing(times(extensions.most_common()), _EXTENSIONS_BYTES)}]")
        groups.write(sheet, "folder", " ")


def _shared_folder(paths: Collection[bytes]) -> bytes:
    folder, last = min(paths, default=b""), max(paths, default=b"")
    while folder and not (folder.endswith(b"/") and last.startswith(folder)):
        folder = folder[: folder.rfind(b"/", 0, -1) + 1]
    return folder


def _text(data: bytes, width: int) -> str:
    return brief(" ".join(data.decode("utf-8", "replace").split()), width)
