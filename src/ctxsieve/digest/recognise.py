"""Tells from its content what a text is, and how the run that printed it went."""

import re

from ctxsieve.digest.outline import of_document
from ctxsieve.digest.scan import READ_BYTES
from ctxsieve.digest.signals import FAILURE, MENTION, Signals, Sort, read_signals
from ctxsieve.digest.structure import Form, Structure
from ctxsieve.digest.weigh import Census

_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 16, 60
_LAST_BYTES, _LAST_LINES = 4096, 8
_PASSING_SHARE = 0.2  # of the lines of a test run
_JSON_START = rb'(?m)^(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+,))'


def structure_of(text: bytes, end: int, *, failed: bool) -> Structure:
    """Of the text up to `end`. The modules for records load late: most hook calls see none."""
    opening = text[: min(end, _SAMPLE_BYTES)]
    *whole, rest = opening.split(b"\n", _SAMPLE_LINES)
    sample = [line for line in whole if line]
    found = None
    if start := re.search(_JSON_START, opening[: len(opening) - len(rest) + READ_BYTES]):
        from ctxsieve.digest import records

        found = records.of_json(text, start.start(), end)
        if not found and sum(line.startswith(b"{") for line in sample) * 2 > len(sample):
            found = records.of_json_lines(text, end)
    if not (found or failed or _ends_badly(text)):
        found = of_document(text, end)
    if not (found or failed or _holds_results(sample)):
        from ctxsieve.digest import tables

        found = tables.of_table(text, end, sample)
    return found or Structure(Form.OUTPUT, [], {})


def reports_failure(text: bytes, census: Census) -> bool:
    """A pipe hides the exit status, so the text can overrule it."""
    return _ends_badly(text) or any(_tallies_failure(line.signals) for line in census.lines)


def is_run(census: Census) -> bool:
    """Whether the text reports on work done, rather than being the thing asked for."""
    lines = census.lines
    passing = sum(line.weight for line in lines if line.signals.sort == Sort.PASSING)
    last = zip(lines[-_LAST_LINES:], census.routine[-_LAST_LINES:], strict=True)
    closes_with_tally = any(line.signals.tally and not routine for line, routine in last)
    return closes_with_tally or passing > _PASSING_SHARE * lines[-1].number


def _holds_results(sample: list[bytes]) -> bool:
    """Findings and test results can line up as well as any table."""
    signals = [read_signals(line[:READ_BYTES]) for line in sample[1::6]]
    return sum(each.sort == Sort.PASSING or each.place for each in signals) * 2 >= len(signals)


def _ends_badly(text: bytes) -> bool:
    lines = text[-_LAST_BYTES:].rstrip().split(b"\n")[-_LAST_LINES:]
    last = (read_signals(line[:READ_BYTES]) for line in lines)
    return any(
        x.exit or _tallies_failure(x) or (x.severity >= FAILURE and not x.indent) for x in last
    )


def _tallies_failure(signals: Signals) -> bool:
    return signals.tally and signals.severity >= MENTION
