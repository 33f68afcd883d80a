"""Holds our own words, which stand in square brackets, to a small share of a page."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ctxsieve.digest.lines import Span
from ctxsieve.digest.page import Page, Position
from ctxsieve.text.budget import size

_SHARE = 0.14  # under 15% of a page that is not quite full
_HEAD_BYTES = 100  # about what the digest's first line takes, which is a marker too
_LEAST_BYTES = 220  # a small page still needs its legend and its count of what is left out


class Markers:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._allowed = max(_share_of(page.budget), _LEAST_BYTES)
        self._sizes: dict[Position, int] = {}

    def put(
        self,
        at: Position,
        marker: str,
        *,
        before: str = "",
        after: str = "",
        shows: Sequence[Span] = (),
    ) -> bool:
        """Adds an entry that holds `marker`, if both the page and the markers' share have room."""
        spent = sum(self._sizes.values()) - self._sizes.get(at, 0)
        if spent + size(marker) > self._allowed:
            return False
        if fits := self._page.put(at, before + marker + after, shows):
            self._sizes[at] = size(marker)
        return fits

    def are_too_many(self) -> bool:
        """For the part of the page that is written so far."""
        return sum(self._sizes.values()) > _share_of(self._page.budget - self._page.room)

    @contextmanager
    def holding_back(self, room: int) -> Iterator[None]:
        """Keeps this much of their share for a marker that is written after the block."""
        self._allowed -= room
        yield
        self._allowed += room


def _share_of(page_bytes: int) -> int:
    return int((page_bytes + _HEAD_BYTES) * _SHARE) - _HEAD_BYTES
