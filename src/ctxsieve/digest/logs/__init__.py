"""Service logs: each kind of line once, with its count, its time span and what varies in it."""

from ctxsieve.digest.kind import Writer
from ctxsieve.digest.lines import Lines

_PROBES = 24
_PROBE_BYTES = 1000
_LEAST_SHARE = 0.15  # of the lines are records, even where long stack traces fill the rest


def recognise(lines: Lines, *, failed: bool) -> Writer | None:
    """A log, if most lines carry a time, or most that are not indented carry a level."""
    from ctxsieve.digest.data.layout import delimited
    from ctxsieve.digest.logs.fields import named_level, time_of

    numbers = range(1, lines.total + 1, lines.total // _PROBES + 1)
    probes = [lines[number][:_PROBE_BYTES].decode("utf-8", "replace") for number in numbers]
    signs = [(line, bool(time_of(line)), bool(named_level(line))) for line in probes if line]
    # A build names levels too, but seldom times.
    records = sum(level and (timed or not failed) for _, timed, level in signs)
    others = sum(not (timed or level or line[0].isspace()) for line, timed, level in signs)
    if records <= max(others, len(signs) * _LEAST_SHARE):
        is_timed = sum(timed for _, timed, _ in signs) * 3 > len(signs) * 2
        if not is_timed or delimited(lines):
            return None
    from ctxsieve.digest.logs.log import Log

    return Log(lines)
