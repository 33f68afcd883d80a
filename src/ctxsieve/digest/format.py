"""What a named format is, and what it reports. Each module of `formats` defines one.

A format reads a list of lines from which any prefix has been taken off. It refers to them by
their index in that list, and never sees the output's own line numbers.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

Severity = Literal["failure", "error", "warning", "finding"]


class Place(NamedTuple):
    """A line of a source file."""

    file: str
    line: int
    text: str
    """The place as the tool wrote it, such as `src/a.ts(9,38)`."""


class Problem(NamedTuple):
    """One failed test, or one diagnostic of a compiler or linter."""

    lines: range
    """Its whole report."""
    message: str
    """One line that says what went wrong, in the tool's words, without the place or test name.

    Failures are grouped by it. If it is a single word, the first line of `details` stands in.
    """
    places: Sequence[Place] = ()
    """The frames in the project's own code, innermost first."""
    details: Sequence[str] = ()
    """Further lines of the message, such as the expected and the actual value."""
    source: str = ""
    """The line of code at the first place, if the tool quotes it."""
    test: str = ""
    """The test's name, with its file or package if the tool gives one."""
    printed: Sequence[str] = ()
    """What the test itself printed."""
    severity: Severity = "failure"
    """A test is a "failure". A "finding" is a diagnostic to which the tool gives no severity."""
    rule: str = ""
    """A diagnostic's code, such as `E0308`."""


class Report(NamedTuple):
    """One run of a tool. It is thrown away unless it has as many problems as `expected`."""

    lines: range
    """The run's extent. Lines in it that the format does not explain go to the fallback."""
    problems: Sequence[Problem]
    expected: int | None
    """How many problems the run's own tally states. None is for a tool that prints no tally."""
    tally: Sequence[str] = ()
    """The lines that sum the run up, or say that it stopped early. They are always shown."""
    passed: int | None = None
    """How many tests passed, if the run says. A rerun calls tests fixed only if this has risen."""
    explained: Iterable[int] = ()
    """Lines that need no showing, such as a second list of the failures."""
    note: str = ""
    """A remark of our own that the lines prove, such as "a panic cut the run short"."""


class Format(NamedTuple):
    name: str
    marks: tuple[str, ...]
    """The format is tried only on an output that holds one of these strings."""
    read: Callable[[list[str]], Iterable[Report]]
    routine: str = ""
    """Matches the start of lines that say nothing, such as progress and passing tests."""
    order: int = 0
    """Lower orders read first, and later formats see blanks for the lines that they explained.

    Test runners have 0, since a test may print anything. Compilers and linters have 1.
    """
