"""Offers a text's notes and lines to the page, as suits what the text is."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ctxsieve.digest.blocks import count_line_feeds
from ctxsieve.digest.choose import Chooser, Offer, Role
from ctxsieve.digest.context import closing
from ctxsieve.digest.oldpage import Page
from ctxsieve.digest.outliers import differing, odd_numbers
from ctxsieve.digest.recognise import is_run, reports_failure, structure_of
from ctxsieve.digest.scan import Line, scan
from ctxsieve.digest.signals import Sort
from ctxsieve.digest.structure import Form
from ctxsieve.digest.weigh import Census, worths

_STDERR = b"[stderr]\n"
_ALWAYS = 3.0
_ODD = 0.45
_OPENING = 0.6

# The least worth that is shown even when there is room.
_FLOORS = {Form.OUTPUT: 0.03, Form.DOCUMENT: 0.07, Form.ROWS: 0.15, Form.JSON: 0.1}
_SUCCESS_FLOOR = 0.3
# What remains of a line's own worth: a document may well speak of errors.
_OWN_SHARES = {Form.OUTPUT: 1, Form.DOCUMENT: 0.12, Form.ROWS: 0.5, Form.JSON: 1}
_OPENING_LINES = {Form.OUTPUT: 12, Form.DOCUMENT: 3, Form.ROWS: 1, Form.JSON: 3}
# Shares of the budget.
_SUCCESS_SHARE = 0.25
_NOTES_SHARE, _NOTES_SHARE_FAILED = 0.65, 0.15


def lay_out(
    text: bytes, total: int, budget: int, failed: bool | None, first: Sequence[tuple[int, int]]
) -> Page:
    page = Page(text, total, budget)
    if not text:
        return page
    end = 0 if text.startswith(_STDERR) else text.rfind(b"\n" + _STDERR) + 1 or len(text)
    stdout_lines = count_line_feeds(text, end) if end < len(text) else total
    form, notes, marks, json_line = structure_of(text, end, failed=bool(failed))
    if form is Form.JSON:
        first = [*first, (json_line, stdout_lines)]
        if (json_line, stdout_lines) == (1, total):
            page.annotate(notes, 1)
            return page
    if failed and form is Form.ROWS:  # a failed run that logs in JSON is still a failed run
        form = Form.OUTPUT
    page.annotate(notes, _NOTES_SHARE_FAILED if form is Form.OUTPUT else _NOTES_SHARE)

    lines = scan(text, total, [*marks, stdout_lines + 1] if stdout_lines < total else marks)
    census = Census(lines)
    stderr = _index(lines, stdout_lines + 1)
    if form is Form.OUTPUT and not failed and reports_failure(text, census):
        failed = True
    run = form is Form.OUTPUT and (failed or is_run(census))
    floor = _FLOORS[form]
    if form is Form.OUTPUT and not failed and (run or failed is False):
        floor = _SUCCESS_FLOOR
        if run:
            page.room = min(page.room, int(budget * _SUCCESS_SHARE))

    offers = [
        Offer(worth * (_OWN_SHARES[form] if at < stderr else 1), at, Role.OWN)
        for at, worth in worths(census, survey=not failed).items()
        if worth >= floor
    ]
    offers += [
        Offer(marks[x.number], at, Role.MARK) for at, x in enumerate(lines) if x.number in marks
    ]
    offers += (
        [Offer(_SUCCESS_FLOOR, 0, Role.MARK)] if run else _opening(lines, _OPENING_LINES[form])
    )
    offers += _stderr(census, stderr)
    if form is Form.OUTPUT:
        offers += _closing(census, stderr - 1)
        offers += [
            Offer(_ODD, at, Role.MARK) for at in (differing if failed else odd_numbers)(lines)
        ]
    elif form is Form.ROWS:
        offers.append(Offer(_OPENING, stderr - 1, Role.MARK))
    barred = {at for a, b in first for at in range(_index(lines, a), _index(lines, b + 1))}
    chooser = Chooser(text, census, page, folds=form is Form.OUTPUT, failed=bool(failed))
    chooser.fill(offers, barred, floor)
    return page


def _index(lines: Sequence[Line], number: int) -> int:
    return bisect_left(lines, number, key=lambda line: line.number)


def _opening(lines: Sequence[Line], count: int) -> list[Offer]:
    """The first lines, but for repeats."""
    firsts: dict[bytes, int] = {}
    for at, line in enumerate(lines[: 2 * count]):
        if line.signals.sort != Sort.BLANK:
            firsts.setdefault(line.signals.message, at)
    ranked = enumerate(list(firsts.values())[:count])
    return [Offer(_OPENING * (1 - rank / count / 2), at, Role.MARK) for rank, at in ranked]


def _closing(census: Census, last: int) -> Iterator[Offer]:
    return (Offer(worth, at, Role.CONTEXT) for at, worth in closing(census, last))


def _stderr(census: Census, marker: int) -> list[Offer]:
    """The marker and the last words after it always show."""
    lines = census.lines
    silent = (Sort.BLANK, Sort.WORDLESS)
    worded = [at for at in range(marker, len(lines)) if lines[at].signals.sort not in silent]
    if not worded:
        return []
    offers = [Offer(_ALWAYS, at, Role.MARK) for at in (marker, worded[-1])]
    offers += [Offer(_OPENING, at, Role.MARK) for at in worded[1:2]]
    return [*offers, *_closing(census, worded[-1])]
