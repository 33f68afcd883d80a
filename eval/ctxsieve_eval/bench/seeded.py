"""Seeded inputs of any size, which no setting was tuned on."""

import json
import random
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, count
from pathlib import Path

NEEDLE = "The quarterly reconciliation stalled because the courier manifest was unsigned"
ANSWER = "courier manifest was unsigned"
QUESTION = "why did the quarterly reconciliation stall"

_COMMON = (
    "the of to and a in is for that with request file user error value data server cache time"
    " connection update returns default option build test page index queue worker retry token"
    " session config table column memory thread process network client version release"
)
_SYLLABLES = [c + v for c in "bcdfghlmnprstvw" for v in ("a", "e", "i", "o", "u", "er", "an", "in")]


class _Writer:
    """Words with the long tail of real text: a few very common ones and 20,000 rare ones."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)

    def words(self, least: int, most: int, separator: str = " ") -> str:
        vocabulary, weights = _vocabulary()
        wanted = self.random.randint(least, most)
        return separator.join(self.random.choices(vocabulary, cum_weights=weights, k=wanted))

    def number(self, below: int) -> int:
        return self.random.randrange(below)


@cache
def _vocabulary() -> tuple[list[str], list[float]]:
    rng = random.Random(0)
    rare = ["".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3))) for _ in range(20_000)]
    words = [*_COMMON.split(), *rare]
    return words, list(accumulate(1 / rank for rank in range(1, len(words) + 1)))


def sentence_query(seed: int) -> str:
    return f"how does the {_Writer(seed).words(6, 9)}"


def log_text(size: int, seed: int) -> bytes:
    """One of many small logs. Each has messages of its own."""
    text = ""
    for line in _log(_Writer(seed), kinds=20):
        if len(text := text + line) >= size:
            break
    return text.encode()


def test_run(size: int) -> str:
    """What a test runner prints, with a few failures among many passes."""
    writer, lines = _Writer(size), ["collected many items", ""]
    while sum(map(len, lines)) < size * 0.9:
        lines.append(f"tests/test_{writer.words(1, 1)}.py::test_{writer.words(3, 5, '_')} PASSED")
    lines.append(" FAILURES ".center(80, "="))
    for number in range(6):
        name = f"test_{writer.words(3, 5, '_')}"
        lines += [f" {name} ".center(80, "_"), "", f"    def {name}():", ">       settle(order)"]
        lines += [
            f"E       ValueError: {NEEDLE}",
            "",
            f"src/ledger.py:{40 + number % 2}: ValueError",
        ]
    return "\n".join([*lines, " 6 failed, 400 passed in 1.20s ".center(80, "=")])


def _prose(writer: _Writer) -> Iterator[str]:
    while True:
        yield f"## {writer.words(2, 5).capitalize()}\n\n"
        for _ in range(1 + writer.number(4)):
            sentences = (
                f"{writer.words(7, 22).capitalize()}." for _ in range(2 + writer.number(4))
            )
            yield " ".join(sentences) + "\n\n"


def _log(writer: _Writer, kinds: int = 300) -> Iterator[str]:
    messages = [f"[{writer.words(1, 2, '.')}] {writer.words(3, 7)}" for _ in range(kinds)]
    for tick in count():
        level = writer.random.choices(("INFO", "DEBUG", "WARN", "ERROR"), (80, 14, 5, 1))[0]
        clock = f"{tick // 36000 % 24:02}:{tick // 600 % 60:02}:{tick // 10 % 60:02}.{tick % 10}00"
        yield (
            f"2027-01-02T{clock}Z {level} {writer.random.choice(messages)}"
            f" user={writer.words(1, 1)} request={writer.number(1 << 40):010x}"
            f" took={writer.number(900)}ms\n"
        )


def _json(writer: _Writer) -> Iterator[str]:
    for id in count():
        record = {"id": id, "name": writer.words(2, 3), "price": writer.number(10_000) / 100}
        record |= {"tags": writer.words(1, 4).split(), "owner": {"note": writer.words(5, 15)}}
        yield json.dumps(record) + ",\n"


def _csv(writer: _Writer) -> Iterator[str]:
    yield "id,region,amount,note\n"
    for id in count():
        yield f"{id},{writer.words(1, 1)},{writer.number(100_000) / 100},{writer.words(3, 9)}\n"


def _source(writer: _Writer) -> Iterator[str]:
    while True:
        yield f'def {writer.words(2, 3, "_")}(self, value):\n    """{writer.words(5, 12)}."""\n'
        for _ in range(2 + writer.number(10)):
            yield f"    {writer.words(1, 2, '_')}_x = self.{writer.words(1, 3, '_')}_y(value)\n"
        yield "    return value\n\n\n"


# For each kind: its file name, its pieces, the needle as one of them, and what encloses them.
_KINDS: dict[str, tuple[str, Callable[[_Writer], Iterator[str]], str, str, str]] = {
    "prose": ("guide.md", _prose, f"{NEEDLE}.\n\n", "", ""),
    "log": ("server.log", _log, f"2027-01-02T09:00:00.000Z ERROR [ledger] {NEEDLE}\n", "", ""),
    "json": ("items.json", _json, f'{{"id": -1, "name": "{NEEDLE}"}},\n', "[\n", "{}]\n"),
    "csv": ("sales.csv", _csv, f"0,north,1.5,{NEEDLE}\n", "", ""),
    "tree": ("module.py", _source, f"    # {NEEDLE}\n", "", ""),
}
KINDS = tuple(_KINDS)
_FILE_IN_TREE = 20_000


def write(kind: str, size: int, folder: Path, stream: Iterator[str] | None = None) -> Path:
    """About `size` bytes, with `NEEDLE` once. A `tree` is a folder of source files.

    The text is taken from `stream`, if there is one.
    """
    name, pieces_of, needle, opening, closing = _KINDS[kind]
    stream = stream or pieces_of(_Writer(size))
    pieces, written = [], 0
    while written < size:
        pieces.append(next(stream))
        written += len(pieces[-1])
    pieces.insert(len(pieces) * 2 // 3, needle)
    text = opening + "".join(pieces) + closing
    path = folder / f"{size}-{name}"
    if kind != "tree":
        path.write_text(text, "utf-8")
        return path
    path = path.with_suffix("")
    start = 0
    for number in count():
        end = text.find("\ndef ", start + _FILE_IN_TREE) + 1 or len(text)
        file = path / f"package{number // 50}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text[start:end], "utf-8")
        if (start := end) == len(text):
            break
    return path
