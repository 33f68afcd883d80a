"""The digest of a list of paths, as from `find`, or of lines after their paths, as from `grep`."""

import re
from collections import Counter
from functools import cached_property

from ctxsieve.digest.data.excerpts import quote_ends
from ctxsieve.digest.kind import Wish
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.wording import counted, listing, times

_FILES = (rb"(?m)^([^:\n]++):\d++:", rb"(?m)^([^\s:]++):")
_FOLDER = rb"(?m)^((?:[^/\n]*+/){0,%d})(?=.)"
_MAX_DEPTH = 8
_MAX_FOLDERS = 10_000  # memory is bounded by this
_LISTED = 400  # more than a page holds
_LONG_FOLDER = 12  # bytes; a shorter one is clearer repeated
_COUNTS_SHARE = 0.4


class Paths:
    def __init__(self, lines: Lines, *, of_matches: bool) -> None:
        self._lines, self._of_matches = lines, of_matches

    def write(self, page: Page, wish: Wish) -> None:
        if wish.essentials:
            return
        counts, noun = self._counts, "file" if self._of_matches else "folder"
        shared = _shared_folder(counts)
        names = times(
            (name[len(shared) :].decode("utf-8", "replace") or "./", count)
            for name, count in counts.most_common(_LISTED)
        )
        under = f" under {shared.decode('utf-8', 'replace')}" * bool(shared)
        text = listing(names, int(page.room * _COUNTS_SHARE), len(counts))
        page.put((0,), f"[lines in each of {counted(len(counts), noun)}{under}] {text}")
        quote_ends(page, 1, self._lines.total, WIDTH)

    @cached_property
    def _counts(self) -> Counter[bytes]:
        """By file, or by folder at the first depth where none holds most of the paths."""
        if self._of_matches:
            return self._count(_FILES[0]) or self._count(_FILES[1])
        counts = self._count(_FOLDER % 1)
        for depth in range(2, _MAX_DEPTH):
            if max(counts.values()) * 2 < self._lines.total:
                break
            counts = self._count(_FOLDER % depth, _MAX_FOLDERS) or counts
        return counts

    def _count(self, pattern: bytes, most: float = float("inf")) -> Counter[bytes]:
        """Nothing, if there are more than `most` names."""
        counts: Counter[bytes] = Counter()
        for _, block in self._lines.blocks():
            counts.update(name or b"./" for name in re.findall(pattern, block))
            if len(counts) > most:
                return Counter()
        return counts


def _shared_folder(names: Counter[bytes]) -> bytes:
    """What all of several names start with, up to a slash, if that is long."""
    folder, last = min(names, default=b""), max(names, default=b"")
    while folder and not (folder.endswith(b"/") and last.startswith(folder)):
        folder = folder[: folder.rfind(b"/", 0, -1) + 1]
    return folder if len(folder) >= _LONG_FOLDER and len(names) > 1 else b""
