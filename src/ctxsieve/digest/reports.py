"""Writes the runs that formats have read: each tally, then each cause once, with an example."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from ctxsieve.digest.causes import Cause, causes, headline, is_assertion
from ctxsieve.digest.cuts import shorten
from ctxsieve.digest.folding import fold
from ctxsieve.digest.lines import Lines
from ctxsieve.digest.page import WIDTH, Page
from ctxsieve.digest.patterns import Pattern
from ctxsieve.digest.sections import Run
from ctxsieve.digest.wording import counted, line_range, listing, times, without_repeats

_PART = 1  # Positions on the page start with this: below what changed, above the fallback.
_PASSED_RUNS = 3  # Beside these, runs without a problem are only counted.
_TALLIES_SHARE, _HEADINGS_SHARE = 0.5, 0.75  # The rest is kept for the first causes' details.
_CLOSING_BYTES = 160
_FIRST_DETAILS, _ALL_DETAILS = 6, 24
_PRINTED_LINES = 6
_TRACE_FRAMES = 4
_MESSAGES = 6
_COMMON_SHARE = 0.25  # A variant of an assertion gets a row if this share of the tests have it.
_LIST_BYTES = 150
_FEW_MEMBERS = 5  # So few members are all named. Only the first so many causes name more.
_PARAMETERS = r"(?<=\w)\[.*\]$| \(\w+=.*\)$|(?<=[_ /])\d+$|(?<= with data set ).*"
_FEW_CAUSES = 3  # Beside errors, only so many causes of warnings list their messages.
_MOST_CAUSES = 200


def write(page: Page, runs: Sequence[Run], known: Collection[int], *, essentials: bool) -> None:
    """Every cause gets its message before any gets more.

    `known` holds the `id` of each problem that the reader has seen in the last run.
    """
    entries: list[_Entry] = []
    with page.holding_back(_CLOSING_BYTES):
        left_out = _write_tallies(page, runs)
        for at, run in enumerate(runs):
            if run.report.problems and at not in left_out:
                found = causes(run.report.problems)
                found.sort(key=lambda cause: all(id(p) in known for p in cause.problems))
                entries += (_Entry(page, run, at, n, cause, known) for n, cause in enumerate(found))
        entries.sort(key=lambda entry: (entry.is_warning, entry.rank))
        with page.within(_HEADINGS_SHARE):
            shown = [entry for entry in entries[:_MOST_CAUSES] if entry.open()]
    _count_rest(
        page, [entry for entry in entries if not entry.is_open], [runs[n] for n in left_out]
    )
    if essentials:
        return
    has_errors = not all(entry.is_warning for entry in shown)
    wanted = [entry for entry in shown if not (entry.is_warning and has_errors)]
    for entry in wanted:
        entry.explain(_FIRST_DETAILS)
    for entry in shown:
        if entry in wanted or entry.rank < _FEW_CAUSES:
            entry.list_messages()
    wanted = [entry for entry in wanted if not entry.is_known]
    for entry in wanted:
        if min(entry.rank, len(entry.problems)) <= _FEW_MEMBERS:
            entry.list_members()
    for entry in wanted:
        entry.explain(_ALL_DETAILS)
    for entry in wanted:
        if entry.problems[0].test:
            entry.add_examples()


def _write_tallies(page: Page, runs: Sequence[Run]) -> set[int]:
    """Returns the indexes of the runs that are left out."""
    failed = [at for at, run in enumerate(runs) if run.report.problems or run.has_failed]
    passed = sorted(set(range(len(runs))) - set(failed))
    left_out = set(range(len(runs)))
    with page.within(_TALLIES_SHARE):
        for at in failed + passed[-_PASSED_RUNS:]:
            run, report = runs[at], runs[at].report
            note = f"; {report.note}" if report.note else ""
            head = f"[{run.tool}, {line_range(run.span(report.lines))}{note}]"
            rows = [_cut(line.strip("= ")) for line in report.tally]
            last = run.span(report.lines)[1]
            if page.put((_PART, at), "\n".join([head, *rows]), [(last, last)]):
                left_out.remove(at)
    return left_out


def _count_rest(page: Page, entries: Sequence["_Entry"], runs: Sequence[Run]) -> None:
    parts = []
    if problems := [problem for entry in entries for problem in entry.problems]:
        counts = Counter(problem.severity for problem in problems)
        parts += [counted(count, f"more {severity}") for severity, count in counts.items()]
        parts[-1] += f" from line {min(entry.first_line for entry in entries)}"
        if rules := Counter(problem.rule for problem in problems if problem.rule):
            parts[-1] += f" ({listing(times(rules.most_common()), 2 * _LIST_BYTES)})"
    if runs:
        failed = sum(run.has_failed for run in runs)
        parts.append(f"{counted(len(runs), 'more run')}, of which {failed or 'none'} failed")
    if parts:
        page.put((_PART + 1,), f"[not shown: {', '.join(parts)}]")


class _Entry:
    """One cause on the page. It opens with a heading and a message, and grows if there is room."""

    def __init__(
        self, page: Page, run: Run, at: int, rank: int, cause: Cause, known: Collection[int]
    ) -> None:
        self._page, self._run, self._at, self.rank = page, run, (_PART, at, rank), rank
        self.problems = sorted(cause.problems, key=lambda problem: id(problem) in known)
        self._example = self.problems[0]
        self.is_known = id(self._example) in known
        self.is_warning = self._example.severity == "warning"
        self.is_open = False
        self.first_line = min(run.span(problem.lines)[0] for problem in self.problems)

    def open(self) -> bool:
        example, count = self._example, len(self.problems)
        heading = f"{counted(count, example.severity)} {example.rule}".rstrip()
        message, where = example.message.strip(), line_range(self._run.span(example.lines))
        place = example.places[0].text if example.places else ""
        if example.severity == "failure":
            if place and all(p.places[0].text == place for p in self.problems):
                heading, place = f"{heading} at {place}", ""
        else:
            # A diagnostic's own first line has the severity and, as a rule, the place.
            line = self._run.texts[example.lines.start].strip()
            if message in line and len(line) < len(message) + WIDTH // 2:
                message, place = line, "" if place in line else place
        if self.is_known:
            heading += ", as before"
        about = " at ".join(filter(None, [_cut(example.test), place]))
        about = ", ".join(filter(None, [about, where]))
        heading = f"[{heading}; e.g. {about}]" if count > 1 else f"[{heading}: {about}]"
        self.is_open = self._put(0, [heading, _cut(message)])
        return self.is_open

    def explain(self, most: int) -> None:
        example = self._example
        if example.severity != "failure":
            most //= 2
        if not self.is_known or headline(example) not in example.message:
            self._put(1, _excerpt(example.details, most))
        self._put(2, [_cut(example.source.strip())])
        if callers := list(dict.fromkeys(place.text for place in example.places))[1:]:
            self._put(3, [f"[trace: {listing(callers[:_TRACE_FRAMES], WIDTH, len(callers))}]"])
        if example.printed:
            printed = _excerpt(example.printed, min(most, 2 * _PRINTED_LINES), from_end=True)
            self._put(4, ["[it printed]", *printed])

    def list_messages(self) -> None:
        """Where the messages differ, folds them. Variants of one test's assertion are counted."""
        messages = [headline(problem) or "(none)" for problem in self.problems]
        if len(set(messages)) == 1:
            return
        lines = Lines("\n".join(messages).encode("utf-8", "replace"))
        folds = sorted(fold(lines), key=lambda each: -each.size)
        rest, rows, families = 0, 0, {_family(self._example.test)}
        for each in (each for each in folds if each.numbers != [1]):  # That one is the example.
            problem = self.problems[each.first - 1]
            is_rare = problem.test and each.size < _COMMON_SHARE * len(messages)
            is_variant = is_rare and _family(problem.test) in families and is_assertion(problem)
            is_placed = problem.places and each.first > 1 and not problem.test
            where = f", first at {problem.places[0].text}" if is_placed else ""
            if not is_variant and rows < max(_MESSAGES, len(messages) // _MESSAGES):
                families.add(_family(problem.test))
                pattern = Pattern(lines, each.numbers).shortened(WIDTH)
                if self._page.put(
                    (*self._at, 5, rows), f"[{each.size:,} of them{where}] {pattern}"
                ):
                    rows += 1
                    continue
            rest += each.size - (each.first == 1)
        if rest:
            self._page.put((*self._at, 6), f"[other messages: {rest:,} of them]")

    def list_members(self) -> None:
        others = self.problems[1:]
        is_few = len(others) <= _FEW_MEMBERS
        if others and all(problem.test for problem in others):
            names = Counter(_cut(each.test if is_few else _family(each.test)) for each in others)
            listed = without_repeats(times(names.items()), self._example.test)
            room = _LIST_BYTES * (_FEW_MEMBERS if is_few or 2 * len(names) < len(others) else 1)
            text = f"also {listing(listed, room, joint='; ')}"
        elif others and all(problem.places for problem in others):
            places = [problem.places[0] for problem in others]
            by_file = not is_few and 1 < len({place.file for place in places}) <= len(places) // 2
            names = Counter(place.file if by_file else place.text for place in places)
            text = f"also {'in' if by_file else 'at'} {listing(times(names.items()), _LIST_BYTES)}"
        else:
            return
        self._page.put((*self._at, 7), f"[{text}]")

    def add_examples(self) -> None:
        """Where one message heads details of many lengths, quotes a few more members."""
        opening = _family(headline(self._example).strip("= "))
        alike = (each for each in self.problems if _family(headline(each).strip("= ")) == opening)
        others = list({len(each.details): each for each in alike}.values())[:0:-1]
        if len(others) < _FEW_CAUSES:
            return
        for at, problem in enumerate(others[:: len(others) // _FEW_CAUSES + 1]):
            head = f"[another: {_cut(problem.test)}, {line_range(self._run.span(problem.lines))}]"
            rows = [head, _cut(problem.message), *_excerpt(problem.details, _ALL_DETAILS)]
            self._page.put((*self._at, 8, at), "\n".join(rows))

    def _put(self, part: int, rows: Sequence[str]) -> bool:
        text = "\n".join(filter(None, rows))
        block = self._example.lines[:WIDTH]
        pairs = ((self._run.numbers[at], self._run.texts[at].strip()) for at in block)
        # The first characters of a line may be a gutter that the format has taken off.
        used = [
            (number, number) for number, line in pairs if line[3:] and line[2:].lstrip() in text
        ]
        return self._page.put((*self._at, part), text, used)


def _family(test: str) -> str:
    """The name that all cases of a parametrised or numbered test share."""
    return re.sub(_PARAMETERS, "[…]", test)


def _excerpt(lines: Sequence[str], most: int, *, from_end: bool = False) -> list[str]:
    """Up to `most` lines. Of a long diff, it keeps the lines that differ."""
    lines = [line for line in lines if line.strip()]
    chosen = list(range(len(lines)))
    if len(lines) > most + 1:
        changed = [at for at in chosen if lines[at].lstrip()[:1] in ("+", "-")]
        chosen = chosen[::-1] if from_end else list(dict.fromkeys([0, *changed, *chosen]))
        chosen = sorted(chosen[:most])
    rows = [_cut(lines[at].rstrip(), lines[max(at - 2, 0) : at + 3]) for at in chosen]
    indent = min((len(row) - len(row.lstrip()) for row in rows), default=0)
    rows = [row[indent:] for row in rows]
    if len(chosen) < len(lines):
        rows.append(f"[{len(chosen)} of {len(lines):,} lines]")
    return rows


def _cut(text: str, neighbours: Sequence[str] = ()) -> str:
    near = [line.encode("utf-8", "replace") for line in neighbours]
    return shorten(text.encode("utf-8", "replace"), WIDTH, near)
