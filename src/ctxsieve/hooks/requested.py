"""Finds the lines that the agent asked to see in the output of a compound command.

In `cat check; ./check` the first lines are to be shown, and only the rest is to be digested. The
shell does not mark where one command's output ends. A printed file is found by its text, and any
other command is given as many lines as its arguments allow.
"""

import os
import re
from contextlib import suppress
from glob import glob
from pathlib import Path

from ctxsieve.base.budgets import READ_BYTES
from ctxsieve.shell.purpose import Part
from ctxsieve.text import plain

_GUESSED_LINES = 40
_LINES_OF_HEAD = 10
_LINES_OF_COMMIT = 8
_COUNT = r"(?<!\S)-(?:n ?)?(\d+)\b"


def requested_lines(parts: list[Part], text: bytes) -> list[tuple[int, int]]:
    """Give the first and last line of each stretch of `text` that a reading command printed."""
    last_run = max((at for at, part in enumerate(parts) if part.role == "run"), default=None)
    if last_run is None or not text or not any(part.role == "read" for part in parts):
        return []
    total = text.count(b"\n") + (not text.endswith(b"\n"))
    spans: list[tuple[int, int]] = []
    for part in parts[:last_run]:
        if span := _printed_file(part, text):
            # What came before the file has ended by now, whatever we guessed.
            spans = [(first, min(last, span[0] - 1)) for first, last in spans] + [span]
        else:
            end = spans[-1][1] if spans else 0
            spans.append((end + 1, min(total, end + _guessed_lines(part))))
    trailing = sum(map(_guessed_lines, parts[last_run + 1 :]))
    spans.append((max(total - trailing, *(last for _, last in spans), 0) + 1, total))
    return [(first, last) for first, last in spans if first <= last]


def is_all_requested(parts: list[Part]) -> bool:
    """Whether any line may have been asked for. `grep` and `git diff` print any number of them."""
    is_unbounded = any(part.role == "read" and _most_lines(part) is None for part in parts)
    return is_unbounded or (bool(parts) and all(part.role != "run" for part in parts))


def _guessed_lines(part: Part) -> int:
    if part.role == "read":
        most = _most_lines(part)
        return _GUESSED_LINES if most is None else most
    return 1 if part.stages[0][:1] in (["echo"], ["printf"], ["pwd"]) else 0


def _most_lines(part: Part) -> int | None:
    program, *arguments = part.stages[-1]
    line, paths = " ".join(arguments), _paths(part)
    count = int(found[1]) if (found := re.search(_COUNT, line)) else None
    if program in ("head", "tail") and not re.search(r"-c|\+|-n ?-", line):
        lines = count or _LINES_OF_HEAD
        return (lines + 2) * len(paths) if len(paths) > 1 else lines  # Each file gets a heading.
    if program == "sed" and "-n" in arguments and (ranges := re.findall(r"(\d+),(\d+)p", line)):
        return sum(int(last) - int(first) + 1 for first, last in ranges)
    if program == "cat" and all(content := [*map(_content, paths)]):
        return sum(each.count(b"\n") for each in content) or 1
    if program == "ls" and "R" not in line:
        folders = filter(os.path.isdir, paths or [part.folder])
        return len(paths) + sum(len(os.listdir(folder)) + 3 for folder in folders)
    if program == "git" and "log" in arguments and count and not {"-p", "--stat"} & {*arguments}:
        return count if "--oneline" in arguments else count * _LINES_OF_COMMIT
    if program == "git" and "status" in arguments:
        return _LINES_OF_HEAD
    return len(paths) + 1 if program == "wc" else None


def _printed_file(part: Part, text: bytes) -> tuple[int, int] | None:
    if part.role != "read" or part.stages[-1][0] != "cat":
        return None
    content = b"".join(map(_content, _paths(part))).rstrip()
    if not content or (at := text.find(content)) < 0:
        return None
    first = text.count(b"\n", 0, at) + 1
    return first, first + content.count(b"\n")


def _paths(part: Part) -> list[Path]:
    words = (os.path.expanduser(word) for word in part.stages[-1][1:])
    return [
        part.folder / name for word in words for name in sorted(glob(word, root_dir=part.folder))
    ]


def _content(path: Path) -> bytes:
    """The text is only compared with the output, so nothing is shown that was not printed."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= READ_BYTES:
            return plain.from_string(path.read_text("utf-8", "replace"))
    return b""
