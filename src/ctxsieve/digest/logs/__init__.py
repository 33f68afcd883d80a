"""Service logs: each kind of line once, with its count, its time span and what varies in it."""

from ctxsieve.digest.data.excerpts import probes
from ctxsieve.digest.kind import Writer
from ctxsieve.digest.lines import Lines

_LINES_PER_RECORD = 4  # that are not frames, in a log that is mostly exceptions


def recognise(lines: Lines, *, failed: bool) -> Writer | None:
    if not _has_records(lines, failed):
        return None
    from ctxsieve.digest.logs.log import Log

    return Log(lines)


def _has_records(lines: Lines, failed: bool) -> bool:
    """Whether most lines carry a time, or most that are not part of a trace carry a level."""
    from ctxsieve.digest.data.layout import delimited
    from ctxsieve.digest.logs.fields import continues, named_level, time_of

    sample = probes(lines)
    signs = [(bool(time_of(x)), bool(named_level(x))) for x in sample if not continues(x)]
    # A build names levels too, but seldom times.
    records = sum(level and (timed or not failed) for timed, level in signs)
    others = signs.count((False, False))
    if sample and time_of(sample[0]) and named_level(sample[0]):
        others //= _LINES_PER_RECORD
    if records > max(others, 1):
        return True
    timed = sum(timed for timed, _ in signs)
    return timed * 3 > sum(map(bool, sample)) * 2 and not delimited(lines)
