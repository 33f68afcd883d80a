"""What the front door expects of each kind of text: a run, a log, a table and so on."""

from typing import NamedTuple, Protocol, TypedDict

from ctxsieve.digest.page import Page


class Outcome(TypedDict):
    """What went wrong in a run, as JSON values."""

    failures: list[tuple[str, int]]  # a test's name, and a checksum of how it fails
    dormant: list[tuple[str, int]]  # earlier failures of tests that have not run since
    namesakes: dict[str, int]  # how many tests passed under the name of one that failed
    findings: list[int]  # checksums, as are the next
    errors: list[int]
    shapes: list[int]  # of its lines, if they are few enough
    lines: int
    passed: int
    skipped: int


class Wish(NamedTuple):
    essentials: bool = False
    """Write only what no search passage may displace: status, causes, the gravest lines."""
    previous: Outcome | None = None
    """Of the last run of the same command."""


class Writer(Protocol):
    """A recognised text. Recognising is cheap; counting waits for `write`, and is done once."""

    def write(self, page: Page, wish: Wish) -> None:
        """Fills `page` in order of need. It may be called again with another page."""
