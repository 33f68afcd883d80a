"""The front door: tells what kind of text an output is, and has that kind write its digest."""

import re
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

from ctxsieve.digest.kind import Wish, Writer
from ctxsieve.digest.lines import Lines, Span
from ctxsieve.digest.page import Page
from ctxsieve.digest.plan import lay_out
from ctxsieve.digest.wording import counted
from ctxsieve.text.budget import clip, size

Outcome = dict[str, Any]

_RUN_BYTES, _DATA_BYTES = 5000, 12_000
_ABOUT_FAILURES = r"(?i)\b(?:fail|error|crash|broke|exception|traceback|panic|wrong)"


class Digest(NamedTuple):
    text: str
    lines: list[Span]
    """The lines of the output that it shows."""


class Output:
    """What a program printed. `failed` is None when nothing is known of how it ended."""

    def __init__(self, text: bytes, *, failed: bool | None = None) -> None:
        self._lines, self._failed = Lines(text), failed

    @property
    def whole_bytes(self) -> int:
        """Up to this size, a text of this kind is worth more whole than digested."""
        return _DATA_BYTES if self._kind[0] == "data" else _RUN_BYTES

    @property
    def outcome(self) -> Outcome | None:
        """What failed, as JSON values, to pass as `previous` next time. None if it is no run."""
        return None

    def digest(
        self,
        *,
        budget: int = 4000,
        follow_up: str = "",
        status: str | None = None,
        intent: str = "",
        shown: Sequence[Span] = (),
        previous: Outcome | None = None,
        essentials: bool = False,
    ) -> Digest:
        """At most `budget` bytes of UTF-8.

        `follow_up` says how to get the rest, and `shown` which lines the reader has already seen.
        With `essentials`, it holds only what no search passage may displace.
        """
        lines = self._lines
        facts = f"{status}; " * bool(status) + f"digest of {counted(lines.total, 'line')}"
        head = f"[{facts}; {follow_up}]"
        if not follow_up or size(head) > budget // 2:  # the lines matter more
            head = f"[{facts}]"
        if writer := self._kind[1]:
            page = Page(lines, budget - size(head), shown)
            writer.write(page, Wish(intent, essentials))
            return Digest(clip(head + page.render(), max(budget, 0)), page.spans())
        room = budget // (2 if essentials else 1) - size(head)
        old = lay_out(lines.data, lines.total, room, self._failed, shown)
        text = clip(head + old.render().decode("utf-8", "ignore"), max(budget, 0))
        return Digest(text, [(number, number) for number in old.numbers()])

    @cached_property
    def _kind(self) -> tuple[str, Writer | None]:
        for name in ("data", "logs"):
            module = f"ctxsieve.digest.{name}"
            recognise = find_spec(module) and getattr(import_module(module), "recognise", None)
            if recognise and (writer := recognise(self._lines.stdout, failed=bool(self._failed))):
                return name, writer
        return "run", None


def asks_about_failures(intent: str) -> bool:
    return bool(re.search(_ABOUT_FAILURES, intent))
