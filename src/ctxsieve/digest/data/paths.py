"""Digests of what `grep` and `find` print: each file or folder, its count and its first lines."""

import re
from collections import defaultdict
from functools import partial

from ctxsieve.digest.data.sample import mostly
from ctxsieve.digest.data.sheet import LINE_BYTES, Entry, Group, Shape, Sheet, brief
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.wording import counted

_LIKE_MATCH = r"--$|[\w./@-]*[./]\w+(?::\d+:|:(?!\d+$)(?:[^\s:]|\t|  )|-\d+-)"
# A line of context reads `a.py-12-text`, and is no match even if its text holds a colon.
_NUMBERED_MATCH = rb"((?:(?!-\d+-)[^:])++|[^:\s]++):(\d++:.*)"
_BARE_MATCH = rb"([^\s:]++):(.*)"
_CONTEXT = rb"$|--$|[^\s:]*[./]\w+-"
_MAX_DEPTH = 6
_KEPT_LINES = 100

Members = dict[bytes, list[tuple[int, bytes]]]
"""For each file or folder, the number and the rest of each line that names it."""


def matches(lines: Lines, sample: list[str]) -> Shape | None:
    if not mostly(sample, _LIKE_MATCH):
        return None
    files = _members(lines, _NUMBERED_MATCH) or _members(lines, _BARE_MATCH)
    return partial(_write, lines, files, "matching line", "file") if files else None


def paths(lines: Lines, sample: list[str]) -> Shape | None:
    """Folders are cut at the first depth where none of them holds most of the paths."""
    if not mostly(sample, r"[^\s:]*/[^\s:]*$"):
        return None
    shared = _shared_folder([line for line in lines if line]).count(b"/")
    for depth in range(shared + 1, shared + _MAX_DEPTH):
        folders = _members(lines, rb"((?:[^/]*+/(?=.)){0,%d})(.+)" % depth)
        if 2 * max(map(len, folders.values())) < lines.total:
            break
    return partial(_write, lines, folders, "path", "folder")


def _members(lines: Lines, pattern: bytes) -> Members:
    members = defaultdict(list)
    for number, match in enumerate(map(re.compile(pattern).match, lines), 1):
        if match:
            members[match[1]].append((number, match[2][:LINE_BYTES]))
    return members


def _write(lines: Lines, members: Members, unit: str, noun: str, sheet: Sheet) -> None:
    total, shared = sum(map(len, members.values())), _shared_folder(list(members))
    title = f"{counted(total, unit)} in {counted(len(members), noun)}"
    title += f" under {_text(shared)}" if shared else ""
    sheet.title(f"{title}; the first of each")
    named = {number for rows in members.values() for number, _ in rows}
    others = [n for n, x in enumerate(lines, 1) if n not in named and not re.match(_CONTEXT, x)]
    sheet.set_aside(lines, others, f"no {unit}s")
    groups, joint = [], "\n  " if noun == "file" else " "
    for name, rows in members.items():
        heading = f"{_text(name.removeprefix(shared)) or './'} ×{len(rows):,}"
        pieces = (Entry(joint + _text(rest), [number]) for number, rest in rows[:_KEPT_LINES])
        groups.append(Group(heading, len(rows), list(pieces)))
    sheet.share(groups, noun)


def _shared_folder(names: list[bytes]) -> bytes:
    folder, last = min(names), max(names)
    while folder and not (folder.endswith(b"/") and last.startswith(folder)):
        folder = folder[: folder.rfind(b"/", 0, -1) + 1]
    return folder


def _text(data: bytes) -> str:
    return brief(" ".join(data.decode("utf-8", "replace").split()), LINE_BYTES // 2)
