"""Output that is stored but not yet indexed.

Writing a file needs no database lock and no heavy import, so hooks and tools can acknowledge at
once. An item is a line of JSON and then the text, in a file named for its place in the order and
for its label, so that one among thousands is found without opening the others.
"""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from ctxsieve.base.private import make_folder, write_atomically
from ctxsieve.base.run import Run
from ctxsieve.text.long import BLOCK, LongText
from ctxsieve.text.plain import MAX_BYTES

# Release 0.1 wrote `.item`, with no hash of the label in the name and no run in the header.
_SUFFIX, _OLD_SUFFIX = ".output", ".item"
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
# It is odd, so no id repeats, and it is large, so an id with one wrong digit names nothing.
_SCATTER = 0x9E3779


class Item(NamedTuple):
    label: str
    text: bytes
    session: str
    created: float
    name: str
    run: Run | None
    sequence: int


class Damaged(ValueError):
    """The first line of an item is unreadable, as a power cut can leave it."""


def new_label(stem: str, inbox: Path) -> str:
    """Make a short, unique label for one run, which a search for `stem` still finds.

    Among thousands of random ids this short, some would be equal. So they are counted, by a file
    that grows a byte for each: appending needs no lock.
    """
    try:
        make_folder(inbox.parent)
        with open(os.open(inbox.with_name("labels"), _APPEND, 0o600), "ab", buffering=0) as count:
            count.write(b".")
            id = (count.tell() * _SCATTER + crc32(os.fsencode(inbox))) % (1 << 24)
    except OSError:  # A sandbox may forbid the write.
        id = int.from_bytes(os.urandom(3))
    return f"{stem}#{id:06x}"


def sequence_file(inbox: Path) -> Path:
    return inbox.with_name("sequence")


def sequence_of(name: str) -> int:
    digits = name.partition("-")[0]
    return int(digits) if digits.isdecimal() else 0


def next_sequence(inbox: Path) -> int:
    """Return the time in nanoseconds. Each is above the last, even if the clock is set back."""
    make_folder(inbox.parent)
    with open(os.open(sequence_file(inbox), os.O_RDWR | os.O_CREAT, 0o600), "r+b") as record:
        last = record.read()
        sequence = max(time.time_ns(), int(last) + 1 if last.isdigit() else 0)
        record.seek(0)
        record.write(b"%019d" % sequence)
    return sequence


def deposit(
    inbox: Path,
    label: str,
    text: bytes | LongText,
    session: str,
    name: str = "",
    run: Run | None = None,
) -> Path:
    """Keep `text`, which is already cleaned, under `label`. `name` hints at its format."""
    header = {"label": label, "session": session, "created": time.time(), "name": name, "run": run}
    path = inbox / f"{next_sequence(inbox):019}-{os.urandom(2).hex()}{_ending(label)}"
    write_atomically(path, json.dumps(header).encode(), b"\n", text)
    return path


def waiting(inbox: Path) -> list[Path]:
    """Return the deposited files, oldest first."""
    return [inbox / name for name in names(inbox)]


def names(inbox: Path, label: str | None = None) -> list[str]:
    """Return the names of all items, or of the few that may have `label`, oldest first."""
    endings = (_SUFFIX if label is None else _ending(label), _OLD_SUFFIX)
    try:
        return sorted([name for name in os.listdir(inbox) if name.endswith(endings)])
    except (FileNotFoundError, NotADirectoryError):
        return []


def headers(inbox: Path, label: str | None = None) -> Iterator[tuple[Path, Item]]:
    """Yield all items, or those with `label`, newest first and without their texts."""
    for name in reversed(names(inbox, label)):
        with suppress(FileNotFoundError, Damaged):
            item = load(path := inbox / name, with_text=False)
            if label in (None, item.label):
                yield path, item


def remove(inbox: Path, label: str, keep: int = 0) -> None:
    """Remove the items with this label, except the newest `keep`."""
    for path, _ in list(headers(inbox, label))[keep:]:
        path.unlink(missing_ok=True)


def load(path: Path, with_text: bool = True) -> Item:
    with open(path, "rb") as file:
        try:
            header = json.loads(file.readline())
            run = header.pop("run", None)
            sequence = sequence_of(path.name)
            item = Item(text=b"", run=Run(*run) if run else None, sequence=sequence, **header)
        except (ValueError, TypeError, AttributeError) as error:
            raise Damaged(f"{path} is damaged: {error}") from error
        # Given a size, `read` makes the text without a second copy.
        return item._replace(text=file.read(path.stat().st_size)) if with_text else item


def is_long(path: Path) -> bool:
    """Whether an item is too long for memory. It is then never indexed, and stays in the inbox."""
    return path.stat().st_size > MAX_BYTES


def text_of(path: Path) -> bytes | LongText:
    if not is_long(path):
        return load(path).text
    with open(path, "rb") as file:
        start = len(file.readline())

    def chunks() -> Iterator[bytes]:
        with open(path, "rb") as file:
            file.seek(start)
            yield from iter(lambda: file.read(BLOCK), b"")

    return LongText(chunks, path.stat().st_size - start)


def _ending(label: str) -> str:
    return f"-{crc32(label.encode('utf-8', 'replace')):08x}{_SUFFIX}"
