"""What shows in a text's bytes, before any pattern is compiled to read its lines."""

from ctxsieve.digest.lines import Lines

_CI_MARKS = (b"##[group]", b"##[error]", b"travis_", b"Your build exited", b"section_start:")
_RESULTS = (b" passed", b" passing", b" failing", b"PASS", b"Tests run", b"BUILD ", b"ok  \t")
_DATA_OPENINGS = (b"diff ", b"commit ", b"--- ", b"{", b"[")
_END_BYTES = 1 << 16


def from_ci(lines: Lines) -> bool:
    ends = lines.data[:_END_BYTES], lines.data[-_END_BYTES:]
    return any(mark in end for mark in _CI_MARKS for end in ends)


def hints_at_results(lines: Lines) -> bool:
    return any(map(lines.data[-_END_BYTES:].__contains__, _RESULTS)) or from_ci(lines)


def opens_like_data(lines: Lines) -> bool:
    """A diff or JSON may hold any number of a run's lines."""
    return lines.data.startswith(_DATA_OPENINGS)
