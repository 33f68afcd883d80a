"""Service logs: each kind of line once, with its count, its time span and what varies in it."""

from ctxsieve.digest.data.excerpts import probes
from ctxsieve.digest.kind import Writer
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.logs.fields import continues, is_frame, named_level, time_of

_LEAST_SAMPLE = 3


def recognise(lines: Lines, *, failed: bool) -> Writer | None:
    return read(lines) if _has_records(lines, failed) else None


def read(lines: Lines) -> Writer:
    from ctxsieve.digest.logs.log import Log

    return Log(lines)


def is_certain(lines: Lines) -> bool:
    """Whether it opens with a time and a level, and most lines have both or continue one that has.

    Such a text is no table or document, so nothing need be loaded to ask that.
    """

    def is_record(line: str) -> bool:
        return bool(named_level(line) and time_of(line))

    sample = _sample(lines)
    if len(sample) < _LEAST_SAMPLE or not is_record(sample[0]):
        return False
    if sample[0].lstrip().startswith(("{", "[{")):
        return False  # records of data have times and levels too
    records = sum(map(is_record, sample))
    # After a single record, what is indented may as well be a document.
    return (records + sum(map(continues if records > 1 else is_frame, sample))) * 2 > len(sample)


def _has_records(lines: Lines, failed: bool) -> bool:
    """Whether most lines carry a time, or most that are not part of a trace carry a level."""
    if is_certain(lines):
        return True
    sample = _sample(lines)
    signs = [(bool(time_of(x)), bool(named_level(x))) for x in sample if not continues(x)]
    # A build names levels too, but seldom times.
    records = sum(level and (timed or not failed) for timed, level in signs)
    if records > max(signs.count((False, False)), 1):
        return True
    from ctxsieve.digest.data.layout import delimited

    timed = sum(timed for timed, _ in signs)
    return timed * 3 > sum(map(bool, sample)) * 2 and not delimited(lines)


def _sample(lines: Lines) -> list[str]:
    """Without the steps of a Docker build, such as `#12 DONE`, which may precede the log."""
    return [x for x in probes(lines) if not (x[:1] == "#" and x[1:2].isdigit()) or is_frame(x)]
