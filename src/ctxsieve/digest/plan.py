"""Decides what a text is, and so which of its lines and notes are offered to the page."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from operator import attrgetter

from ctxsieve.digest.blocks import count_line_feeds
from ctxsieve.digest.choose import Chooser, Offer, Role
from ctxsieve.digest.context import closing
from ctxsieve.digest.outliers import differing, odd_numbers
from ctxsieve.digest.outline import of_document
from ctxsieve.digest.page import Page
from ctxsieve.digest.scan import READ_BYTES, Line, scan
from ctxsieve.digest.signals import FAILURE, MENTION, Signals, Sort, read_signals
from ctxsieve.digest.structure import Form, Structure
from ctxsieve.digest.weigh import Census, worths

_STDERR = b"[stderr]\n"
_NUMBER = attrgetter("number")
_ODD = 0.45
_ALWAYS = 3.0
_SUCCESS_FLOOR = 0.3
_SUCCESS_SHARE = 0.25  # of the budget, for a run whose own tally is clean
# The least worth that is shown even when there is room, and what remains of a line's own worth.
_FLOORS = {Form.OUTPUT: 0.03, Form.DOCUMENT: 0.07, Form.ROWS: 0.15, Form.JSON: 0.1}
_OWN_SHARES = {Form.OUTPUT: 1, Form.DOCUMENT: 0.12, Form.ROWS: 0.5, Form.JSON: 1}
_NOTES_SHARE, _NOTES_SHARE_FAILED = 0.65, 0.15
_OPENING, _OPENING_LINES = 0.6, 12
_SAMPLE_BYTES, _SAMPLE_LINES = 1 << 16, 60
_JSON_START = rb'(?m)^(?:\{\s*"|\[\s*(?:[\[{"]|-?[\d.]+,))'


def lay_out(
    text: bytes, total: int, budget: int, failed: bool | None, first: Sequence[tuple[int, int]]
) -> Page:
    page = Page(text, total, budget)
    if not text:
        return page
    end = 0 if text.startswith(_STDERR) else text.rfind(b"\n" + _STDERR) + 1 or len(text)
    stderr_line = count_line_feeds(text, end) + 1 if end < len(text) else total + 1
    form, notes, marks, summed_from = _structure(text, end, bool(failed))
    if form is Form.JSON and summed_from == 1 and stderr_line > total:
        page.annotate(notes, 1)
        return page
    page.annotate(notes, _NOTES_SHARE_FAILED if failed and form is Form.ROWS else _NOTES_SHARE)
    if failed and form is Form.ROWS:
        form = Form.OUTPUT

    lines = scan(text, total, [*marks, *[stderr_line] * (stderr_line <= total)])
    stderr = bisect_left(lines, stderr_line, key=_NUMBER)
    floor = _FLOORS[form]
    if form is Form.OUTPUT:
        # A pipe hides the exit status, so the text has the last word.
        failed = (
            failed or _ends_badly(text) or any(_tallies_failure(x.signals) for x in lines) or failed
        )
    census = Census(lines)
    offers = [
        Offer(worth * (_OWN_SHARES[form] if at < stderr else 1), at, Role.OWN)
        for at, worth in worths(census, survey=not failed).items()
        if worth >= floor
    ]
    offers += [
        Offer(marks[x.number], at, Role.MARK) for at, x in enumerate(lines) if x.number in marks
    ]
    offers += _stderr_offers(census, stderr)
    if form is Form.OUTPUT:
        offers += [Offer(worth, at, Role.CONTEXT) for at, worth in closing(census, stderr - 1)]
        odd = differing(lines) if failed else odd_numbers(lines)
        offers += [Offer(_ODD, at, Role.MARK) for at in odd]
        is_run = bool(failed) or _is_run(census)
        offers += (
            [Offer(_SUCCESS_FLOOR, 0, Role.MARK)] if is_run else _opening(lines, _OPENING_LINES)
        )
        if not failed and (is_run or failed is False):
            floor = _SUCCESS_FLOOR
            page.room = min(page.room, int(budget * _SUCCESS_SHARE)) if is_run else page.room
    elif form is Form.ROWS:
        offers += [*_opening(lines, 1), Offer(_OPENING, stderr - 1, Role.MARK)]
    else:
        offers += _opening(lines, 3)

    hidden = [*first, (summed_from, stderr_line - 1)] if form is Form.JSON else first
    barred = {
        at
        for a, b in hidden
        for at in range(bisect_left(lines, a, key=_NUMBER), bisect_left(lines, b + 1, key=_NUMBER))
    }
    Chooser(text, census, page, folds=form is Form.OUTPUT).fill(offers, barred, floor)
    return page


def _structure(text: bytes, end: int, failed: bool) -> Structure:
    """The modules for records load only when needed: most hook calls see none."""
    opening = text[: min(end, _SAMPLE_BYTES)]
    *whole, rest = opening.split(b"\n", _SAMPLE_LINES)
    sample = [line for line in whole if line]
    found = None
    if start := re.search(_JSON_START, opening[: len(opening) - len(rest) + READ_BYTES]):
        from ctxsieve.digest import records

        found = records.of_json(text, start.start(), end)
        if not found and sum(line.startswith(b"{") for line in sample) * 2 > len(sample):
            found = records.of_json_lines(text, end)
    if not found and not failed:
        found = (not _ends_badly(text) and of_document(text, end)) or _table(text, end, sample)
    return found or Structure(Form.OUTPUT, [], {})


def _table(text: bytes, end: int, sample: list[bytes]) -> Structure | None:
    # Findings and test results can line up as well as any table.
    signals = [read_signals(line[:READ_BYTES]) for line in sample[1::6]]
    if sum(each.sort == Sort.PASSING or each.place for each in signals) * 2 >= len(signals):
        return None
    from ctxsieve.digest import tables

    return tables.of_table(text, end, sample)


def _opening(lines: Sequence[Line], count: int) -> list[Offer]:
    """The first lines, but for repeats."""
    firsts: dict[bytes, int] = {}
    for at, line in enumerate(lines[: 2 * count]):
        if line.signals.sort != Sort.BLANK:
            firsts.setdefault(line.signals.message, at)
    ranked = enumerate(list(firsts.values())[:count])
    return [Offer(_OPENING * (1 - rank / count / 2), at, Role.MARK) for rank, at in ranked]


def _stderr_offers(census: Census, stderr: int) -> list[Offer]:
    lines = census.lines
    spoken = [at for at in range(stderr, len(lines)) if lines[at].signals.sort != Sort.BLANK]
    if not spoken:
        return []
    worded = [at for at in spoken if lines[at].signals.sort != Sort.WORDLESS]
    offers = [Offer(_ALWAYS, at, Role.MARK) for at in (stderr, worded[-1])]
    offers += [Offer(_OPENING, at, Role.MARK) for at in worded[1:2]]
    return offers + [Offer(worth, at, Role.CONTEXT) for at, worth in closing(census, spoken[-1])]


def _is_run(census: Census) -> bool:
    """Whether the text reports on work done, rather than being the thing asked for."""
    lines = census.lines
    passing = sum(line.weight for line in lines if line.signals.sort == Sort.PASSING)
    last = zip(lines[-8:], census.routine[-8:], strict=True)
    tallies = (line.signals.tally and not routine for line, routine in last)
    return passing * 5 > lines[-1].number or any(tallies)


def _ends_badly(text: bytes) -> bool:
    last = [read_signals(line[:READ_BYTES]) for line in text[-4096:].rstrip().split(b"\n")[-8:]]
    return any(_tallies_failure(x) or (x.severity >= FAILURE and not x.indent) for x in last)


def _tallies_failure(signals: Signals) -> bool:
    return signals.tally and signals.severity >= MENTION
