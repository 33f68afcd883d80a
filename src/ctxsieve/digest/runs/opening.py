"""Writes the top of a run's page: what changed since the last run, and the run's own tallies."""

from collections import Counter
from collections.abc import Sequence

from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.runs.causes import by_sort
from ctxsieve.digest.runs.changes import Changes
from ctxsieve.digest.runs.counts import frame_of, is_bad, numbers_in
from ctxsieve.digest.runs.entries import Entries
from ctxsieve.digest.runs.events import Event, Sort
from ctxsieve.digest.runs.layout import Part
from ctxsieve.digest.runs.lists import cut, list_names
from ctxsieve.digest.runs.report import Report
from ctxsieve.digest.wording import counted, times

_TALLY_LINES, _TALLY_SHARE = 8, 0.5
_FEW_TALLIES = 4  # so many take no more room than to count them
_CLOSING_LINES = 20
_NAMES_BYTES = 950  # for all the lists of tests together


def put_tallies(page: Page, report: Report) -> None:
    texts = {number: report.transcript[number].text for number in report.tallies.lines}
    texts = {number: text for number, text in texts.items() if _is_telling(text)} or texts
    last, bad = max(texts, default=0), {n for n, text in texts.items() if is_bad(text)}
    wanted = list(texts) if len(texts) <= _FEW_TALLIES else _without_repeats(texts, bad, report)
    with page.within(_TALLY_SHARE):
        for number in sorted(wanted, key=lambda n: (n != last and n not in bad, -n))[:_TALLY_LINES]:
            # Long before the end of a failed run, a success must not read as its verdict.
            early = report.failed and not bad and report.transcript.total - number > _CLOSING_LINES
            said = f"[line {number}] " * early + cut(texts[number], WIDTH)
            if page.put((Part.TALLY, number), said, [(number, number)]):
                del texts[number]
    if texts:
        more = f"{counted(len(texts), 'more such line')}, from line {min(texts)}"
        failing = len(bad.intersection(texts)) or "none"
        page.put((Part.TALLY, last + 1), f"[{more}; {failing} with a failure]")
    if missed := report.unrecognised:
        said = f"[the counts below leave out {counted(missed, 'failure')} of the tally]"
        page.put((Part.COUNTS,), said)


def _is_telling(tally: str) -> bool:
    """A lone "PASS" or a row of zeros adds nothing to the other tallies."""
    counts = numbers_in(tally)
    return len(tally.split()) > 1 and (not counts or counts.total() > 0)


def _without_repeats(texts: dict[int, str], bad: set[int], report: Report) -> list[int]:
    """The last stands for all: of a failed run's packages that passed, and of equal figures."""
    closing = {frame_of(text): n for n, text in texts.items() if n in report.tallies.closing}
    kept = sorted({*bad, *closing.values()}) if report.failed else texts
    return list({frozenset(numbers_in(texts[n]).items()) or n: n for n in kept}.values())


def put_changes(page: Page, report: Report, changes: Changes, *, name_new: bool = False) -> None:
    entries, returned = Entries(report), set(map(id, changes.returned))

    def said(events: Sequence[Event], how: str) -> list[str]:
        return [f"{entries.count(same)} {how}" for same in by_sort(events)]

    parts = [
        *said(changes.new, "new"),
        *said(changes.changed, "different"),
        *[f"{len(changes.fixed):,} fixed"] * bool(changes.fixed),
        *[f"{len(changes.unseen):,} perhaps not run"] * bool(changes.unseen),
        *[f"{counted(changes.findings_gone, 'finding')} no longer reported"]
        * bool(changes.findings_gone),
        *said([event for event in changes.remaining if id(event) not in returned], "as before"),
        *said(changes.returned, "back from an earlier run"),
    ]
    rows = [f"[since the last run: {', '.join(parts)}]"] * bool(parts)
    room = min(page.room, _NAMES_BYTES) // 3
    thirds = 2 if changes.new or changes.changed else 3  # what is new needs room too
    if name_new and (new := [event.name for event in changes.new if event.sort is Sort.FAILURE]):
        rows.append(f"[new: {list_names(new, room)}]")
    if changes.fixed:
        basis = " (going by the totals; passes are not listed)" * changes.inferred
        names = list_names(changes.fixed, min(room * thirds, page.room // 2))
        rows.append(f"[fixed: {names}{basis}]")
    if changes.unseen:
        names = list_names(
            times(Counter(changes.unseen).items()), room // (1 + bool(changes.fixed))
        )
        rows.append(f"[no longer failing, but they may not have run: {names}]")
    for count in range(1, len(rows) + 1):  # as many as fit
        page.put((Part.CHANGES,), "\n".join(rows[:count]))
